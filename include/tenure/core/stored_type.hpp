#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tenure/core/bytes.hpp>
#include <tenure/core/layout.hpp>

/// What a heap needs to know of a type, as tables of functions. C++ types derive theirs in detail/hooks.hpp,
/// and those of a `dynamic_file` are built from its descriptors.
namespace tenure::detail {

struct block_type;
struct map_type;

/// Is shown each handle that points at a block.
class owned_visitor {
public:
    virtual void visit(block*& handle, const block_type& type) = 0;
    /// For a `weak`, which does not own its block.
    virtual void visit_weak(block*& handle, const block_type& type) = 0;

protected:
    ~owned_visitor() = default;
};

/// Turns the ids in slots into blocks while a file is loaded.
class loader {
public:
    /// The block for the id at `pointer`. It may be filled later, unless its elements are plain bytes.
    virtual block* claim(const std::byte* pointer, const block_type& type) = 0;
    /// The same for a weak slot, with one weak reference. It may be null, or never be filled.
    virtual block* claim_weak(const std::byte* pointer, const block_type& type) = 0;
    /// Throws `errc::corrupt` if the file is damaged. If it is sound, the program's type cannot hold what lies at
    /// `slot`: that is `errc::schema_mismatch`, and `problem` tells the way out.
    [[noreturn]] virtual void refuse(const std::byte* slot, const char* problem = "the value is impossible") = 0;
    /// Refuses padding that is not zero.
    void require_zeros(const std::byte* first, const std::byte* end) {
        std::uint64_t any = 0;
        const std::byte* at = first;
        for (; end - at >= 8; at += 8) any |= load_little<std::uint64_t>(at);
        for (; at != end; ++at) any |= static_cast<std::uint64_t>(*at);
        if (any != 0) refuse(first);
    }

protected:
    ~loader() = default;
};

/// A slot longer than this is never encoded whole to get a part of it.
inline constexpr std::uint32_t short_slot_bytes = 256;

/// Where a slot has tags, each of which chooses the alternative that follows it.
enum class tags : std::uint8_t {
    none,
    in_parts,  ///< Its parts lie end to end, and repeat until the slot is full.
    optional,  ///< Its first byte is 1 before its one part.
    variant,   ///< Its first byte is the index of the part that follows.
};

/// Values of one type, as they are stored. A null function means that there is nothing to do but copy bytes.
struct slot_type {
    native_type native;
    std::uint32_t stride;
    detail::tags tags = detail::tags::none;
    /// Move-constructs, and leaves the source to be destroyed by its owner.
    void (*move)(void* to, void* from, std::size_t count, const void* context) noexcept = nullptr;
    void (*encode)(const void* values, std::size_t count, std::byte* slots, const void* context) noexcept = nullptr;
    /// For a long slot: the bytes from `offset` on.
    void (*encode_part)(const void* value, std::uint32_t offset, std::span<std::byte> out,
                        const void* context) noexcept = nullptr;
    /// Null exactly if the type holds no handle.
    void (*each_owned)(void* values, std::size_t count, owned_visitor& visitor, const void* context) = nullptr;
    /// Makes values what they will be after reopening.
    void (*normalize)(void* values, std::size_t count) = nullptr;

    /// The same in every shared library that has its own copy of these tables. Zero if they are built at run time.
    std::uint64_t identity = 0;
    std::span<const slot_type* const> parts{};  ///< The fields, elements or alternatives within the slot.
    const block_type& (*target)(const void* context) noexcept = nullptr;  ///< Of a handle.

    // These two let a follower replace just the part that changed.
    /// The address of a field, of an array's element, or of the key or value of a map's entry. Null for an alternative
    /// that the value does not hold.
    void* (*part)(void* value, std::size_t index, const void* context) noexcept = nullptr;
    /// Constructs a value from its slot. It sets `is_made` once there is something to destroy, also if it then throws.
    /// `other` is any value of the type. Null for a map's entry, and where all is in the parts.
    void (*decode)(void* room, bool& is_made, const void* other, const std::byte* slot, loader& source,
                   const void* context) = nullptr;
};

inline const block_type& target_type(const slot_type& handle) noexcept { return handle.target(handle.native.context); }

inline constexpr slot_type byte_slot{byte_layout.element, 1};

enum class block_role : std::uint8_t {
    text,      ///< Bytes of a string or an integer, owned by a handle. No guard points into them.
    sequence,  ///< Any number of elements, owned by a handle.
    single,    ///< One element, owned by a handle.
    shared,    ///< One element in a `shared_block`.
};

/// Which allocation of an `on_disk` or a `disk_map` a block is. A program sees no edit of one.
enum class disk_part : std::uint8_t { none, table, leaves, changes, segment };

/// Allocations of one type.
struct block_type {
    block_role role;
    const layout* memory;
    const slot_type* element;
    const map_type* index;  ///< Of a map.
    /// Constructs so many more elements in a block's room, keeping its `count` true. Null if the slots will do.
    void (*decode)(block* to, const std::byte* slots, std::size_t count, loader& source, const block_type& self);
    std::string (*name)(const block_type& type);
    /// Of a shared target: another one with a copy of its element, and one reference. Of a disk's part: a copy.
    block* (*copy)(const block* target) = nullptr;
    disk_part part = disk_part::none;
};

}  // namespace tenure::detail
