#pragma once

#include <deque>
#include <tenure/core/disk.hpp>
#include <tenure/core/map_index.hpp>
#include <tenure/core/stored_type.hpp>
#include <tenure/schema.hpp>
#include <vector>

#include "schema/layout.hpp"

namespace tenure::detail {

class engine;
class runtime_schema;

/// A descriptor's values in memory, with the tables that the engine knows them by. They lie as a compiler would lay
/// them out, and move as bytes. Numbers, strings, integers and dynamic values *are* those C++ types; a handle is a
/// `block*`; and a tagged value is its alternative and then the tag.
struct runtime_type {
    struct part {
        const runtime_type* type;
        std::uint32_t native_offset = 0, slot_offset = 0;
    };
    /// What `stored<T>` has beyond `slot_type`.
    struct compiled_type {
        const slot_type* slot;
        void (*construct)(void* value) noexcept;
        void (*decode)(void* value, const std::byte* slot, loader& source);
        int (*compare)(const void* left, const void* right) noexcept;
        std::uint64_t (*hash)(const void* value, std::uint64_t seed) noexcept;
    };
    /// What a handle points at. The census calls it by the name of `owner`.
    struct target_type : block_type {
        const runtime_type* owner;
    };

    const runtime_schema* types = nullptr;
    type_id id{};
    /// A map's entry is an optional tuple of key and value, and a holder is a box. Neither has a descriptor.
    tenure::kind kind{};
    std::uint32_t length = 0;               ///< Of an array.
    std::uint32_t tag_offset = 0;           ///< Native.
    std::vector<part> parts{};              ///< Within the slot. An array has only its first.
    const runtime_type* element = nullptr;  ///< Of a handle's block.
    const runtime_type* sharer = nullptr;   ///< Of a weak: the shared of its element, if the schema has one.
    key_format keys{};                      ///< Of a `disk_map`.
    const compiled_type* compiled = nullptr;
    const slot_type* slot = nullptr;

    // What `slot` and its target point at, unless the type is compiled.
    slot_type own_slot{};
    std::vector<const slot_type*> part_slots{};
    layout memory{};
    map_type index{};
    target_type target{};

    [[nodiscard]] const block_type& pointee() const noexcept { return sharer != nullptr ? sharer->target : target; }
    /// Constructs the zero of this type, which owns nothing.
    void construct(std::byte* value) const noexcept;
    /// Over a zero.
    void decode(std::byte* value, const std::byte* from, loader& source) const;
    /// Of keys.
    [[nodiscard]] int compare(const std::byte* left, const std::byte* right) const noexcept;
    [[nodiscard]] std::uint64_t hash(const std::byte* value, std::uint64_t seed) const noexcept;

    /// Of a tagged value. Null for an empty optional.
    [[nodiscard]] const part* held(const std::byte* value) const noexcept;
    /// A field, or an element of an array.
    [[nodiscard]] part part_at(std::size_t position) const noexcept;
    /// Of a map: 0 for its keys, 1 for its values.
    [[nodiscard]] const part& entry_part(std::size_t which) const noexcept {
        return element->parts[0].type->parts[which];
    }

    /// Of a map: `order_to(map, key)(entry)` is how the entry's key compares to `key`.
    [[nodiscard]] auto order_to(block* map, const std::byte* key) const noexcept {
        return
            [=, this](std::uint32_t entry) { return entry_part(0).type->compare(element_at(map, memory, entry), key); };
    }
    [[nodiscard]] std::uint32_t find(block* map, const std::byte* key) const noexcept {
        return find_entry(index, map, order_to(map, key),
                          [&](auto seed) { return entry_part(0).type->hash(key, seed); });
    }

    /// Give `own_slot` and `target` their functions, once their sizes are known.
    void set_slot_hooks() noexcept;
    void set_target_hooks() noexcept;
    /// Then, for a map's entry: makes the key and the value its parts, as they are for a C++ type.
    void set_entry_hooks() noexcept;
};

/// The `runtime_type` of each type of a schema.
class runtime_schema : public std::enable_shared_from_this<runtime_schema> {
public:
    /// Throws `errc::limit` for a slot that would take 4 GiB in memory.
    explicit runtime_schema(schema types);
    runtime_schema(const runtime_schema&) = delete;
    runtime_schema& operator=(const runtime_schema&) = delete;

    [[nodiscard]] const runtime_type& operator[](type_id type) const noexcept { return types_[index_of(type)]; }
    /// A box of this type, which the census calls by the type's own name: what holds the root or a detached value.
    [[nodiscard]] const runtime_type& holder_of(type_id type);

    const schema described;
    const engine* file = nullptr;

private:
    const runtime_type& lay_out(runtime_type& type);
    void add_target(runtime_type& handle, const runtime_type& element);

    std::deque<runtime_type> types_;  ///< By id, and then entries and holders.
    std::vector<const runtime_type*> holders_;
};

inline block*& handle_in(const void* value) noexcept { return *static_cast<block**>(const_cast<void*>(value)); }

}  // namespace tenure::detail
