#include "heap/decoder.hpp"

#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "heap/ownership.hpp"
#include "memory/block_memory.hpp"
#include "packed/disk_table.hpp"
#include "survey/survey.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint32_t run_bytes = 4096;

/// A map's size tends to hover, so some room spares it ever moving. It gets no more than doubling would have given it.
std::size_t capacity_for(const block_type& type, std::uint32_t count) noexcept {
    return type.index == nullptr ? count : std::min(std::size_t{count} + count / 16, std::bit_ceil(std::size_t{count}));
}

}  // namespace

const std::byte* decoder::unfilled::slot(std::uint32_t index) const noexcept {
    const std::size_t stride = type->element->stride;
    return slots ? bytes_of(slots.get()) + index * stride
                 : element_at(elements, *type->memory, elements->capacity) - (count - index) * stride;
}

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
    const std::uint32_t stride = type.element->stride, size_bytes = slots->count;
    if (type.decode == nullptr && stride == 1) return slots.release();
    const std::uint32_t count = size_bytes / stride;
    const layout& memory = *type.memory;
    if (type.decode == nullptr) {
        // Its slots are its elements, so the block that has them will do.
        block* elements = block_over(slots, memory, count);
        elements->count = count;
        return elements;
    }
    make_room(pending_);
    const std::size_t capacity = capacity_for(type, count), element_bytes = memory.element.size_bytes;
    // With the slots at the end of the room, no element reaches a slot that comes after its own.
    const std::size_t room = stride > element_bytes ? std::max(capacity, size_bytes / element_bytes + 1) : capacity;
    block* elements = nullptr;
    if (const auto found = promised_.empty() ? promised_.end() : promised_.find(id);
        found != promised_.end() && found->second.second == &type) {
        elements = found->second.first;
        promised_.erase(found);
    } else if (stride <= run_bytes && room <= capacity + capacity / 8 && !memory.is_shared &&
               can_lie_over(size_bytes, memory, room)) {
        elements = block_over(slots, memory, room);
    } else {
        elements = allocate_block(memory, capacity);
    }
    unfilled& added = pending_.emplace_back();
    added.elements = elements;
    added.type = &type;
    added.slots = std::move(slots);
    added.count = count;
    return elements;
}

block* decoder::start(segment_ref content) {
    segment_handle made = handle_to(std::move(content));
    return std::exchange(access::block_of(made), nullptr);
}

void decoder::fill_pending() {
    std::array<std::byte, run_bytes> copy;
    while (!pending_.empty()) {
        unfilled& next = pending_.back();
        const block_type& type = *next.type;
        const std::uint32_t stride = type.element->stride, first = next.elements->count, left = next.count - first;
        const std::uint32_t count = left * stride <= run_bytes ? left : std::max(run_bytes / stride, 1U);
        const std::byte* slots = next.slot(first);
        if (!next.slots) slots = static_cast<std::byte*>(std::memcpy(copy.data(), slots, std::size_t{count} * stride));
        current_ = {next.elements, &type, first, count, slots};
        if (count == left) {
            finishing_ = std::move(next);
            pending_.pop_back();
        } else if (first == 0 && type.index != nullptr) {
            reserve_entries(*type.index, next.elements, next.count);
        }
        push_in_order(pending_, [&] { type.decode(current_.elements, slots, count, *this, type); });
        finishing_ = {};
    }
    current_ = {};
}

unique_bytes decoder::original_slots(const unfilled& started) const {
    const std::size_t stride = started.type->element->stride, size_bytes = started.count * stride;
    const bool is_current = started.elements == current_.elements;
    const std::uint32_t decoded = is_current ? current_.first : started.elements->count;
    const std::uint32_t taken = is_current ? decoded + current_.count : decoded;
    unique_bytes slots(allocate_bytes(size_bytes, size_bytes));
    std::byte* const out = bytes_of(slots.get());
    encode_slots(*started.type->element, element_at(started.elements, *started.type->memory, 0), decoded, out);
    std::copy_n(current_.slots, (taken - decoded) * stride, out + decoded * stride);
    std::copy_n(started.slot(taken), (started.count - taken) * stride, out + taken * stride);
    return slots;
}

namespace {

class image_loader final : public decoder {
public:
    image_loader(image& state, const schema& types, const std::string& file_name, table& into, ledger& owners) noexcept
        : state_(state), types_(types), file_name_(file_name), table_(into), ledger_(owners) {}

    block* claim(const std::byte* pointer, const block_type& type) override {
        const auto id = load_little<allocation_id>(pointer);
        if (id <= allocation_id::root) refuse(pointer);
        if (type.role == block_role::shared) return claim_shared(pointer, id, type);
        entry& taken = take(id, type, current_.elements->id);
        taken.position = index_of(pointer);
        return taken.elements;
    }

    [[gnu::noinline]] block* claim_shared(const std::byte* pointer, allocation_id id, const block_type& type) {
        const entry* known = table_.find_live(id);
        if (known != nullptr && &table_.type_of(*known) != &type) refuse(pointer, other_type);
        block* target = known != nullptr ? known->elements : take(id, type, allocation_id::none).elements;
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
        refuse_at(current_.slots != nullptr ? current_.elements->id : allocation_id::root,
                  slot == nullptr ? 0 : offset_of(slot), problem);
    }

    [[noreturn]] void refuse_at(allocation_id id, std::uint32_t offset_bytes, const char* problem) {
        restore_image();
        const survey::fault_handler on_fault = refusing_faults(file_name_);
        const survey walk(types_, state_, on_fault);
        const std::string path = walk.path_of({id, offset_bytes, 1, nullptr});
        throw error(errc::schema_mismatch, file_name_, formatted("at \"{}\": {}", path, problem));
    }

    entry& take(allocation_id id, const block_type& type, allocation_id parent) {
        unique_bytes* found = state_.find(id);
        // Allocations are mostly met in the order of their ids.
        if (const unique_bytes* later = state_.find(allocation_id{static_cast<std::uint32_t>(id) + 16}))
            __builtin_prefetch(later->get(), 1);
        if (found == nullptr || !*found) refuse(nullptr);
        const std::uint32_t stride = type.element->stride;
        const std::uint32_t count = stride == 1 ? (*found)->count : (*found)->count / stride;
        if (count == 0 || count * stride != (*found)->count || (holds_one(type.role) && count != 1)) refuse(nullptr);
        const segment_ref* content = state_.segments.find(id);
        if ((content != nullptr) != (type.part == disk_part::segment)) refuse(nullptr);
        block* elements = content != nullptr              ? start(*content)
                          : type.role == block_role::text ? found->release()
                                                          : start(std::move(*found), type, id);
        found->reset();
        state_.release_around(id);
        try {
            entry& added = ledger_.install(id, elements, type, parent);
            // The census counts now what is filled in later.
            if (count != elements->count) table_.count_elements(added, count);
            return added;
        } catch (...) {
            destroy_block(elements, *type.memory);
            throw;
        }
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
        return current_.first * current_.type->element->stride + static_cast<std::uint32_t>(slot - current_.slots);
    }
    /// Of the element that is being decoded. A map counts that only afterwards.
    [[nodiscard]] std::uint32_t index_of(const std::byte* slot) const noexcept {
        const std::uint32_t counted = current_.elements->count;
        return offset_of(slot) < counted * current_.type->element->stride ? counted - 1 : counted;
    }

    /// Puts back what was taken from the image: the slots that wait, and the rest as it now stands in memory.
    void restore_image() {
        if (finishing_.elements != nullptr) pending_.push_back(std::move(finishing_));
        for (const unfilled& waiting : pending_) state_[waiting.elements->id] = original_slots(waiting);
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
