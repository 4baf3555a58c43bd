#include "heap/decoder.hpp"

#include <fmt/format.h>

#include <tenure/core/error.hpp>

#include "packed/disk_table.hpp"
#include "survey/survey.hpp"

namespace tenure::detail {

decoder::~decoder() {
    for (const auto& [id, unkept] : promised_) {
        if (unkept.first == nullptr) continue;
        unkept.first->id = allocation_id::none;
        drop_weak_reference(unkept.first, *unkept.second->memory);
    }
}

block* decoder::promise(allocation_id id, const block_type& type) {
    auto& [target, promised_type] = promised_[id];
    if (target == nullptr) {
        target = allocate_block(*type.memory, 1);
        target->id = id;
        promised_type = &type;
    }
    return promised_type == &type ? target : nullptr;
}

block* decoder::start(unique_bytes slots, const block_type& type, allocation_id id) {
    const std::uint32_t stride = type.element->stride;
    const std::uint32_t count = stride == 1 ? slots->count : slots->count / stride;
    if (type.decode == nullptr) {
        // Its slots are its elements, so the block that has them will do.
        slots->count = count;
        if (stride != 1) slots->capacity /= stride;
        return slots.release();
    }
    make_room(pending_);
    block* elements = nullptr;
    if (const auto found = promised_.empty() ? promised_.end() : promised_.find(id);
        found != promised_.end() && found->second.second == &type) {
        elements = found->second.first;
        promised_.erase(found);
    } else {
        // A map's size tends to hover, so some room spares it ever moving.
        elements = allocate_block(*type.memory, type.index != nullptr ? count + count / 16 : count);
    }
    pending_.push_back({elements, &type, std::move(slots)});
    return elements;
}

block* decoder::start(segment_ref content) {
    segment_handle made = handle_to(std::move(content));
    return std::exchange(access::block_of(made), nullptr);
}

void decoder::fill_pending() {
    while (!pending_.empty()) {
        current_ = std::move(pending_.back());
        pending_.pop_back();
        const block_type& type = *current_.type;
        push_in_order(pending_, [&] {
            type.decode(current_.elements, bytes_of(current_.slots.get()), current_.slots->count / type.element->stride,
                        *this, type);
        });
    }
}

namespace {

class image_loader final : public decoder {
public:
    image_loader(image& state, const schema& types, const std::string& file_name, table& into, ledger& owners) noexcept
        : state_(state), types_(types), file_name_(file_name), table_(into), ledger_(owners) {}

    block* claim(const std::byte* pointer, const block_type& type) override {
        const auto id = load_little<allocation_id>(pointer);
        if (id <= allocation_id::root) refuse(pointer);
        if (type.role != block_role::shared) {
            block* elements = take(id, type, current_.elements->id);
            table_[id].position = offset_of(pointer) / current_.type->element->stride;
            return elements;
        }
        const entry* known = table_.find_live(id);
        if (known != nullptr && &table_.type_of(*known) != &type) refuse(pointer, other_type);
        block* target = known != nullptr ? known->elements : take(id, type, allocation_id::none);
        ++table_[id].shares;
        add_reference(target);
        return target;
    }

    block* claim_weak(const std::byte* pointer, const block_type& type) override {
        const auto id = load_little<allocation_id>(pointer);
        const entry* known = table_.find_live(id);
        if (known != nullptr && &table_.type_of(*known) != &type) refuse(pointer, other_type);
        if (known == nullptr) early_.push_back({current_.elements->id, offset_of(pointer), id, &type});
        const unique_bytes* slots = state_.find(id);
        const bool may_come = slots != nullptr && *slots && (*slots)->count == type.element->stride;
        block* target = known != nullptr ? known->elements : may_come ? promise(id, type) : nullptr;
        if (target == nullptr) return nullptr;
        add_weak_reference(target);
        ++shared_header(target).weak_slots;
        return target;
    }

    /// Once all owners are loaded: the weak slots whose targets had none.
    std::vector<expired_slot> expired_slots() {
        std::vector<expired_slot> expired;
        for (const early_slot& slot : early_) {
            const entry* known = table_.find_live(slot.target);
            if (known != nullptr && &table_.type_of(*known) != slot.type)
                refuse_at(slot.holder, slot.offset_bytes, other_type);
            if (known == nullptr) expired.push_back({slot.holder, slot.offset_bytes, slot.target});
        }
        return expired;
    }

    // Decoding only notices that something is wrong. The survey says what, so this and `tenure check` always agree.
    [[noreturn]] void refuse(const std::byte* slot, const char* problem = "the value is impossible") override {
        refuse_at(current_.slots ? current_.elements->id : allocation_id::root, slot == nullptr ? 0 : offset_of(slot),
                  problem);
    }

    [[noreturn]] void refuse_at(allocation_id id, std::uint32_t offset_bytes, const char* problem) {
        restore_image();
        const survey::fault_handler on_fault = refusing_faults(file_name_);
        const survey walk(types_, state_, on_fault);
        const std::string path = walk.path_of({id, offset_bytes, 1, nullptr});
        throw error(errc::schema_mismatch, file_name_, fmt::format("at \"{}\": {}", path, problem));
    }

    block* take(allocation_id id, const block_type& type, allocation_id parent) {
        unique_bytes* found = state_.find(id);
        if (found == nullptr || !*found) refuse(nullptr);
        const std::uint32_t stride = type.element->stride;
        const std::uint32_t count = stride == 1 ? (*found)->count : (*found)->count / stride;
        const bool holds_one = type.role == block_role::single || type.role == block_role::shared;
        if (count == 0 || count * stride != (*found)->count || (holds_one && count != 1)) refuse(nullptr);
        const segment_ref* content = state_.segments.find(id);
        if ((content != nullptr) != (type.part == disk_part::segment)) refuse(nullptr);
        block* elements = content != nullptr ? start(*content) : start(std::move(*found), type, id);
        found->reset();
        try {
            // The census counts now what is filled in later.
            table_.count_elements(ledger_.install(id, elements, type, parent), count - elements->count);
        } catch (...) {
            destroy_block(elements, *type.memory);
            throw;
        }
        return elements;
    }

private:
    /// A weak slot that came before any owner of its target.
    struct early_slot {
        allocation_id holder;
        std::uint32_t offset_bytes;
        allocation_id target;
        const block_type* type;
    };

    static constexpr const char* other_type =
        "its target is shared with a place that has another C++ type in the program; give both one type, or give this "
        "place a value of its own with `tenure set`";

    [[nodiscard]] std::uint32_t offset_of(const std::byte* slot) const noexcept {
        return static_cast<std::uint32_t>(slot - bytes_of(current_.slots.get()));
    }

    /// Puts back what was taken from the image: the slots that wait, and the rest as it now stands in memory.
    void restore_image() {
        if (current_.slots) pending_.push_back(std::move(current_));
        for (unfilled& waiting : pending_) state_[waiting.elements->id] = std::move(waiting.slots);
        table_.for_each([&](allocation_id id, const entry& /*known*/) {
            if (!state_[id]) state_[id] = table_.encoded(id);
        });
        for (const early_slot& slot : early_)
            store_little(bytes_of(state_[slot.holder].get()) + slot.offset_bytes, slot.target);
    }

    image& state_;
    const schema& types_;
    const std::string& file_name_;
    table& table_;
    ledger& ledger_;
    std::vector<early_slot> early_;
};

}  // namespace

std::vector<expired_slot> load_image(image& state, const block_type& root, const schema& types,
                                     const std::string& file_name, table& into, ledger& owners) {
    image_loader loading(state, types, file_name, into, owners);
    loading.take(allocation_id::root, root, allocation_id::none);
    loading.fill_pending();
    return loading.expired_slots();
}

}  // namespace tenure::detail
