#include "heap/heap.hpp"

namespace tenure::detail {

heap::heap(std::string name, bool debug)
    : name_(std::move(name)), table_(!debug), quarantine_(debug ? std::make_unique<quarantine>(table_) : nullptr) {}

std::vector<expired_slot> heap::load(image& state, const block_type& root, const schema& types) {
    table_.trust_below(state.trusted());
    std::vector<expired_slot> expired = load_image(state, root, types, name_, table_, ledger_);
    table_.list_free_ids();
    return expired;
}

void heap::plant(block* root, const block_type& type) {
    try {
        ledger_.install(allocation_id::root, root, type, allocation_id::none);
    } catch (...) {
        destroy_block(root, *type.memory);
        throw;
    }
    ledger_.retain(elements_of(root, type), {allocation_id::root});
    ledger_.prepare();
    ledger_.each_dormant([this](allocation_id id) { ledger_.dispose(id); });
    ledger_.finish();
}

void heap::add_schema(unique_bytes encoded) {
    static constexpr block_type nameless{
        block_role::text, &byte_layout, &byte_slot, nullptr, nullptr, [](const block_type&) { return std::string(); }};
    schema_ = std::move(encoded);
    ledger_.install(allocation_id::schema, schema_.get(), nameless, allocation_id::none);
}

void heap::clear() noexcept {
    ledger_.clear();
    if (quarantine_) quarantine_->empty();
    stamps_.clear();
    table_.clear();
}

image heap::encoded() const {
    image state;
    for (const allocation_id id : table_.live_ids()) table_.add_to(state, id);
    return state;
}

}  // namespace tenure::detail
