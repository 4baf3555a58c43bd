#include "dynamic/edits.hpp"

#include <tenure/core/error.hpp>

#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

/// Calls `visit(offset)` for each tag whose alternative is not the same in both slots. Either slot may be null.
template <class Visit>
void each_changed_tag(const schema& types, const descriptor& type, const std::byte* before, const std::byte* after,
                      std::uint32_t offset, const Visit& visit) {
    const auto descend = [&](const member& part, std::uint32_t start, const std::byte* old, const std::byte* fresh) {
        each_changed_tag(types, types[part.type], old == nullptr ? nullptr : old + start,
                         fresh == nullptr ? nullptr : fresh + start, offset + start, visit);
    };
    const shape holding = shape_of(type.kind);
    if (holding == shape::sequence) {
        for (const member& part : type.members) descend(part, part.offset, before, after);
    } else if (holding == shape::repeated) {
        for (std::uint32_t index = 0; index < type.length; ++index) {
            descend(type.members[0], index * (type.stride / type.length), before, after);
        }
    } else if (holding == shape::tagged) {
        const member* old = before == nullptr ? nullptr : held_member(type, before);
        const member* fresh = after == nullptr ? nullptr : held_member(type, after);
        if (old != fresh) visit(offset);
        if (old != nullptr) descend(*old, tag_stride, before, old == fresh ? after : nullptr);
        if (fresh != nullptr && fresh != old) descend(*fresh, tag_stride, nullptr, after);
    }
}

pointer_list pointers_of(const dynamic_store& store, type_id type, const std::byte* slot) {
    pointer_list found;
    list_pointers(store.types(), type, slot, found);
    return found;
}

loose_slot copy_slot(const dynamic_store& store, const dynamic_place& place) {
    const std::byte* slot = store.slot_at(place);
    return {slot, slot + store.types()[place.type].stride};
}

/// Returns the old slot, which still owns what it did.
loose_slot publish(dynamic_store& store, const dynamic_place& place, const loose_slot& fresh) {
    loose_slot old = copy_slot(store, place);
    each_changed_tag(store.types(), store.types()[place.type], old.data(), fresh.data(), place.offset_bytes,
                     [&](std::uint32_t tag) {
                         store.memory().guards().mark_alternative(place.allocation, place.index, tag + tag_stride);
                     });
    store.write(place.allocation, place.offset_bytes, fresh);
    return old;
}

void adopt(dynamic_store& store, type_id type, const loose_slot& moved, allocation_id parent) {
    for (const owning_pointer& pointer : pointers_of(store, type, moved.data())) {
        if (store.types()[pointer.owner].kind != kind::shared) store.set_parent(pointer.target(), parent);
    }
}

/// The allocation of a vector or map, as elements or entries.
class element_array {
public:
    element_array(dynamic_store& store, const dynamic_place& place)
        : id(load_little<allocation_id>(store.slot_at(place))),
          stride(element_stride(store.types(), store.types()[place.type])),
          size(static_cast<std::uint32_t>(store.bytes(id).size() / stride)),
          store_(store),
          place_(place) {}

    void require_room(std::size_t count) const {
        if (count <= max_allocation_bytes / stride - size) return;
        throw error(errc::limit, store_.name(), "a " + store_.types().name_of(place_.type) + " would be past 4 GiB");
    }

    /// For one that has no allocation.
    void allocate(std::size_t count) {
        id = store_.add(place_.type, zero_bytes(count * stride), place_.allocation);
        size = static_cast<std::uint32_t>(count);
        loose_slot pointer(pointer_stride);
        store_little(pointer.data(), id);
        publish(store_, place_, pointer);
    }

    void insert(std::uint32_t index, const loose_slot& elements) const {
        heap& memory = store_.memory();
        index == size ? memory.guards().note_appended(id, index, memory.enclosing_savepoint().stamps)
                      : memory.guards().mark_shifted(id, index);
        store_.memory().splice_raw(id, index * stride, 0, elements);
    }

    void erase(std::uint32_t index, std::uint32_t count) const {
        if (count == size) return overwrite(store_, place_, loose_slot(pointer_stride));
        const loose_slot removed = copy(index, count);
        store_.memory().guards().mark_shifted(id, index);
        store_.memory().splice_raw(id, index * stride, count * stride, {});
        release_within(removed);
    }

    void replace(std::uint32_t index, const loose_slot& element) const {
        const loose_slot removed = copy(index, 1);
        store_.memory().guards().mark_element(id, index);
        store_.write(id, index * stride, element);
        release_within(removed);
    }

    allocation_id id;
    const std::uint32_t stride;
    std::uint32_t size;

private:
    [[nodiscard]] loose_slot copy(std::size_t index, std::size_t count) const {
        const auto bytes = store_.bytes(id).subspan(index * stride, count * stride);
        return {bytes.begin(), bytes.end()};
    }

    void release_within(const loose_slot& removed) const {
        pointer_list owned;
        list_pointers_within(store_.types(), place_.type, removed, owned);
        release(store_.types(), std::move(owned), store_);
    }

    dynamic_store& store_;
    const dynamic_place& place_;
};

}  // namespace

loose_slot zero_slot(const dynamic_store& store, type_id type) { return loose_slot(store.types()[type].stride); }

void retain_slot(dynamic_store& store, type_id type, std::byte* copy, const dynamic_store& source,
                 allocation_id parent) {
    retain(store.types(), pointers_of(store, type, copy), parent, source, store,
           &source == &store ? sharing::kept : sharing::cloned);
}

void prepare_text(dynamic_store& store, type_id type, std::string_view text, std::byte* slot, allocation_id parent) {
    if (text.size() > max_allocation_bytes) throw error(errc::limit, store.name(), "a string would be past 4 GiB");
    const auto bytes = std::as_bytes(std::span(text));
    if (text.size() <= max_inline_text) {
        *slot = static_cast<std::byte>(text.size());
        std::ranges::copy(bytes, slot + tag_stride);
    } else {
        *slot = allocated_string_tag;
        store_little(slot + tag_stride, store.add(type, copy_of(bytes), parent));
    }
}

void overwrite(dynamic_store& store, const dynamic_place& place, const loose_slot& fresh) {
    const loose_slot old = publish(store, place, fresh);
    release(store.types(), pointers_of(store, place.type, old.data()), store);
}

dynamic_place transfer_out(dynamic_store& store, const dynamic_place& place) {
    const loose_slot moved = publish(store, place, zero_slot(store, place.type));
    const dynamic_place holder = store.add_holder(place.type, copy_of(moved));
    adopt(store, place.type, moved, holder.allocation);
    return holder;
}

void transfer_in(dynamic_store& store, const dynamic_place& place, const dynamic_place& holder) {
    if (store.top_of(place.allocation) == holder.allocation) {
        throw error(errc::cycle, store.name(), "a detached value cannot be stored inside itself");
    }
    const loose_slot moved = copy_slot(store, holder);
    adopt(store, place.type, moved, place.allocation);
    store.free(holder.allocation);
    overwrite(store, place, moved);
}

void insert_elements(dynamic_store& store, const dynamic_place& vector, std::size_t index, std::size_t count) {
    if (count == 0) return;
    element_array elements(store, vector);
    elements.require_room(count);
    if (elements.size == 0) return elements.allocate(count);
    elements.insert(static_cast<std::uint32_t>(index), loose_slot(count * elements.stride));
}

void erase_elements(dynamic_store& store, const dynamic_place& vector, std::size_t index, std::size_t count) {
    if (count != 0)
        element_array(store, vector).erase(static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(count));
}

std::uint32_t insert_entry(dynamic_store& store, const dynamic_place& map, std::string_view key,
                           const std::function<void(std::byte* slot, allocation_id parent)>& prepare_key) {
    element_array entries(store, map);
    const std::uint32_t entry = store.maps().choose_entry(store.types()[map.type], entries.id);
    if (entry == entries.size) entries.require_room(1);
    if (entries.size == 0) entries.allocate(1);

    loose_slot fresh(entries.stride);
    fresh[0] = live_entry;
    prepare_key(&fresh[tag_stride], entries.id);
    // Before the block moves, since `key` may lie in it.
    store.maps().note_added(entries.id, key, entry);
    entry == entries.size ? entries.insert(entry, fresh) : entries.replace(entry, fresh);
    return entry;
}

void erase_entry(dynamic_store& store, const dynamic_place& map, std::string_view key, std::uint32_t entry) {
    const element_array entries(store, map);
    store.maps().note_erased(entries.id, key, entry);
    if (entry + 1 != entries.size) return entries.replace(entry, loose_slot(entries.stride));
    const auto bytes = store.bytes(entries.id);
    while (entry != 0 && bytes[std::size_t{entry - 1} * entries.stride] != live_entry) --entry;
    entries.erase(entry, entries.size - entry);
}

}  // namespace tenure::detail
