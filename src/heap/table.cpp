#include "heap/table.hpp"

#include <array>
#include <cstring>

#include "core/short_copy.hpp"
#include "heap/ownership.hpp"
#include "heap/slot_parts.hpp"
#include "packed/disk_table.hpp"

namespace tenure::detail {
namespace {

// The last of all marks a tombstone.
constexpr std::uint32_t last_id = 0xFFFF'FFFE;

// It encodes only the smallest part that has these bytes, since each pointer beside them would cost a cache miss.
void encode_part(const block_type& host, void* value, std::uint32_t offset, std::span<std::byte> out) noexcept {
    const slot_type* type = host.element;
    for (bool is_entry = host.index != nullptr; type->part != nullptr && type->encode != nullptr; is_entry = false) {
        const slot_part inner = is_entry ? value_part_of(*type) : part_with_byte(*type, value, offset);
        if (inner.type == nullptr || offset < inner.offset || offset + out.size() > inner.offset + inner.type->stride)
            break;
        void* const found = type->part(value, inner.index, type->native.context);
        if (found == nullptr) break;
        value = found;
        type = inner.type;
        offset -= inner.offset;
    }
    if (type->encode == nullptr)
        return void(std::memcpy(out.data(), static_cast<std::byte*>(value) + offset, out.size()));
    if (type->stride > short_slot_bytes) return type->encode_part(value, offset, out, type->native.context);
    std::array<std::byte, short_slot_bytes> slot;
    encode_slots(*type, value, 1, slot.data());
    std::memcpy(out.data(), slot.data() + offset, out.size());
}

}  // namespace

void encode_slots(const slot_type& type, const void* values, std::size_t count, std::byte* slots) noexcept {
    if (type.encode != nullptr) {
        type.encode(values, count, slots, type.native.context);
    } else {
        std::memcpy(slots, values, count * type.stride);
    }
}

void table::list_free_ids() noexcept {
    if (!reuse_ids_) return;
    allocation_id previous = allocation_id::none;
    entries_.for_each([&](allocation_id id, entry& known) {
        if (static_cast<std::uint32_t>(id) != next_unused_) return;
        ++next_unused_;
        if (known.state != life::free) return;
        (previous == allocation_id::none ? first_free_ : (*this)[previous].next_free) = id;
        known.next_free = allocation_id::none;
        known.parent = std::exchange(previous, id);
    });
}

std::vector<allocation_id> table::live_ids() const {
    std::vector<allocation_id> ids;
    for_each([&](allocation_id id, const entry& known) {
        if (known.is_live()) ids.push_back(id);
    });
    return ids;
}

inline std::size_t table::find_number(const block_type& type) const noexcept {
    std::uint16_t& guess = guess_for(type);
    if (guess < types_.size() && types_[guess].type == &type) [[likely]] {
        return guess;
    }
    const auto found = type_numbers_.find(&type);
    return found == type_numbers_.end() ? types_.size() : guess = found->second;
}

void table::add_type(const block_type& type) {
    types_.push_back({.type = &type,
                      .header_bytes = type.memory->header_bytes,
                      .element_bytes = type.memory->element.size_bytes,
                      .stride = type.element->stride,
                      .is_plain = type.element->encode == nullptr,
                      .is_shared = type.role == block_role::shared,
                      .is_segment = type.part == disk_part::segment,
                      .name = &names_.emplace_back(type.name(type))});
    has_met_segments_ = has_met_segments_ || type.part == disk_part::segment;
    type_numbers_.emplace(&type, static_cast<std::uint16_t>(types_.size() - 1));
}

bool table::is_listed_when_free(allocation_id id) const noexcept {
    return reuse_ids_ && id > allocation_id::root && static_cast<std::uint32_t>(id) < next_unused_;
}

void table::unlist(allocation_id id) noexcept {
    const entry& unused = (*this)[id];
    if (id == first_free_) {
        first_free_ = unused.next_free;
        return;
    }
    (*this)[unused.parent].next_free = unused.next_free;
    if (unused.next_free != allocation_id::none) (*this)[unused.next_free].parent = unused.parent;
}

inline void table::count(const entry& known, bool is_live) noexcept {
    known_type& type = types_[known.type];
    std::uint64_t bytes = std::uint64_t{known.elements->count} * type.stride;
    if (type.is_segment) bytes += segment_bytes(known);
    if (type.is_shared) {
        shared_header(known.elements)
            .standing.store(is_live ? standing::owned : standing::kept, std::memory_order_release);
    }
    type.live.allocations += is_live ? 1 : ~std::uint64_t{0};
    type.live.bytes += is_live ? bytes : 0 - bytes;
}

inline allocation_id table::take_free_id() {
    if (const allocation_id first = first_free_; first != allocation_id::none) {
        unlist(first);
        return first;
    }
    for (; next_unused_ <= last_id; ++next_unused_) {
        if (entries_[allocation_id{next_unused_}].state == life::free) return allocation_id{next_unused_++};
    }
    return allocation_id::none;
}

entry* table::add(allocation_id id, block* elements, const block_type& type, life state) {
    const std::size_t number = find_number(type);
    if (id > allocation_id{last_id} || number > UINT16_MAX) return nullptr;
    if (number == types_.size()) add_type(type);
    const bool is_chosen = id != allocation_id::none;
    if (!is_chosen) id = take_free_id();
    if (id == allocation_id::none) return nullptr;
    if (is_chosen && is_listed_when_free(id)) unlist(id);
    entry& added = is_chosen ? entries_[id] : entries_.at(id);
    added = {};
    added.elements = elements;
    added.type = static_cast<std::uint16_t>(number);
    added.state = state;
    elements->id = id;
    if (type.part == disk_part::changes) id_limit_ = std::max(id_limit_, static_cast<std::uint32_t>(id) + 1);
    count(added, true);
    return &added;
}

void table::remove(allocation_id id) noexcept {
    entry& known = (*this)[id];
    assert(known.state == life::dormant);
    // The type stays, so that a use of a freed id can be reported by name.
    const std::uint16_t type = known.type;
    known = {};
    known.type = type;
    if (!is_listed_when_free(id)) return;
    if (first_free_ != allocation_id::none) (*this)[first_free_].parent = id;
    known.next_free = std::exchange(first_free_, id);
}

void table::renumber(allocation_id from, allocation_id to) {
    entry& moved = entries_[to];
    assert(moved.state == life::free);
    if (is_listed_when_free(to)) unlist(to);
    moved = (*this)[from];
    moved.elements->id = to;
    id_limit_ = std::max(id_limit_, static_cast<std::uint32_t>(to) + 1);
    (*this)[from].state = life::dormant;
    remove(from);
    if (!moved.is_live()) return;
    each_child(elements_of(moved.elements, type_of(moved)), [&](const block* child, const block_type& type) {
        if (type.role != block_role::shared) (*this)[child->id].parent = to;
    });
}

// Elements shift without their children being told, so the search goes outwards from where each child last was. It
// corrects every child that it passes, and gives way to one scan of all before it costs more than that.
void table::locate(const entry& host, std::span<const allocation_id> children) const noexcept {
    const slot_type& type = *type_of(host).element;
    const std::uint32_t count = host.elements->count;
    const auto look_at = [&](std::uint32_t first, std::uint32_t elements, const block* wanted) {
        bool is_there = false;
        each_indexed_child({type, element(host, first), elements}, first,
                           [&](const block* child, const block_type& of, std::uint32_t index) {
                               if (of.role != block_role::shared) (*this)[child->id].position = index;
                               is_there = is_there || child == wanted;
                           });
        return is_there;
    };
    std::uint32_t budget = count / 2;
    for (const allocation_id id : children) {
        const entry& child = (*this)[id];
        const std::uint32_t start = std::min(child.position, count - 1);
        for (std::uint32_t distance = 0;; ++distance) {
            if (distance < count - start && look_at(start + distance, 1, child.elements)) break;
            if (distance < start && look_at(start - distance - 1, 1, child.elements)) break;
            if (budget-- == 0) return static_cast<void>(look_at(0, count, nullptr));
        }
    }
}

void table::set_live(entry& known, bool live) noexcept {
    assert(known.state != life::free && live != known.is_live());
    known.state = known.is_in_file() ? (live ? life::stored : life::ending) : (live ? life::fresh : life::dormant);
    count(known, live);
}

std::uint32_t table::segment_bytes(const entry& known) const noexcept {
    return type_of(known).part == disk_part::segment ? segment_in(known.elements)->content_bytes() : 0;
}

segment_ref table::segment_of(allocation_id id) const {
    return type_of(id).part == disk_part::segment ? segment_in((*this)[id].elements) : nullptr;
}

void table::replace_segment(allocation_id id, segment_ref content) noexcept {
    const entry& known = (*this)[id];
    types_[known.type].live.bytes += std::uint64_t{content->content_bytes()} - segment_bytes(known);
    *elements_in<segment_ref>(known.elements) = std::move(content);
}

std::uint64_t table::live_bytes_of(const block_type& type) const noexcept {
    const std::size_t number = find_number(type);
    return number == types_.size() ? 0 : types_[number].live.bytes;
}

tenure::census table::census() const {
    tenure::census total;
    for (const known_type& type : types_) {
        if (type.live.allocations == 0 || type.name->empty()) continue;
        tenure::census::tally& named = total.by_type[*type.name];
        named.allocations += type.live.allocations;
        named.bytes += type.live.bytes;
        total.allocations += type.live.allocations;
        total.bytes += type.live.bytes;
    }
    return total;
}

void table::read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept {
    const entry& known = (*this)[id];
    if (!types_[known.type].is_plain) return read_encoded(known, offset_bytes, out);
    copy_short(out.data(), element(known, 0) + offset_bytes, out.size());
}

void table::read_encoded(const entry& known, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept {
    const slot_type& type = *type_of(known).element;
    if (offset_bytes == 0 && out.size() == std::size_t{known.elements->count} * type.stride)
        return encode_slots(type, element(known, 0), known.elements->count, out.data());
    std::size_t index = offset_bytes / type.stride;
    if (const std::uint32_t skipped = offset_bytes % type.stride; skipped != 0) {
        const std::size_t head = std::min<std::size_t>(out.size(), type.stride - skipped);
        encode_part(type_of(known), element(known, index++), skipped, out.first(head));
        out = out.subspan(head);
    }
    const std::size_t whole = out.size() / type.stride;
    encode_slots(type, element(known, index), whole, out.data());
    out = out.subspan(whole * type.stride);
    if (!out.empty()) encode_part(type_of(known), element(known, index + whole), 0, out);
}

unique_bytes table::encoded(allocation_id id) const {
    unique_bytes slots(allocate_bytes(size_bytes(id), size_bytes(id)));
    read(id, 0, {bytes_of(slots.get()), slots->count});
    return slots;
}

void table::add_to(image& state, allocation_id id) const {
    state[id] = encoded(id);
    if (segment_ref content = segment_of(id)) state.segments[id] = std::move(content);
}

void table::prefetch(std::span<const allocation_id> ids) const noexcept {
    constexpr std::size_t line_bytes = 64, most_bytes = 8 * line_bytes;
    for (const allocation_id id : ids) __builtin_prefetch((*this)[id].elements);
    for (const allocation_id id : ids) {
        const entry& known = (*this)[id];
        const std::byte* const first = element(known, 0);
        const auto bytes =
            std::min(static_cast<std::size_t>(element(known, known.elements->count) - first), most_bytes);
        for (std::size_t at = bytes; at >= line_bytes; at -= line_bytes) __builtin_prefetch(first + at);
    }
}

void table::clear() noexcept {
    entries_ = {};
    types_.clear();
    type_numbers_.clear();
}

}  // namespace tenure::detail
