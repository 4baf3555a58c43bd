#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <tenure/core/block.hpp>
#include <tenure/core/compiler.hpp>

/// Blocks of native elements, whether or not a file holds them. Every container is a handle to one.
namespace tenure::detail {

/// How to handle native values of one type. A null function means that the bytes can be treated as such.
struct native_type {
    std::uint32_t size_bytes;
    std::uint32_t alignment;
    /// Move-constructs at `to` and destroys at `from`. The ranges may overlap.
    void (*relocate)(void* to, void* from, std::size_t count) noexcept;
    void (*destroy)(void* first, std::size_t count, const void* context) noexcept;
    /// What each hook that takes a `context` gets for these values. Null for a C++ type, whose hooks need none.
    const void* context = nullptr;
};

struct layout {
    native_type element;
    std::uint32_t header_bytes;       ///< Where the elements' room begins. What follows `block` starts as zeros.
    void (*finish)(block*) noexcept;  ///< Ends what a longer header holds. May be null.
    /// Whether an edit may move the elements before it. Otherwise they stay where they are, as in a `std::vector`.
    bool moves_shorter_side = false;
    bool is_shared = false;  ///< Whether the header is a `shared_block`.
};

/// Of `allocate_bytes`.
inline constexpr layout byte_layout{{1, 1, nullptr, nullptr}, sizeof(block), nullptr, true};

/// What a file makes of a shared target.
enum class standing : std::uint8_t {
    plain,  ///< No file knows it.
    owned,  ///< It has an owner in the file.
    kept,   ///< It has none, and the file keeps it in memory for a rollback or an undo.
    named,  ///< The file keeps only its id, since weak slots still hold that.
};

/// The header of a `shared`'s target.
struct shared_block : block {
    std::atomic<std::uint32_t> references;
    std::atomic<std::uint32_t> weak_references;  ///< They keep the block, and not its element.
    std::atomic<const void*> keeper;             ///< The ledger of the file that has it, if any.
    std::uint32_t weak_slots;                    ///< In that file.
    std::atomic<detail::standing> standing;
};

inline shared_block& shared_header(const block* target) noexcept {
    return *static_cast<shared_block*>(const_cast<block*>(target));
}

inline std::byte* element_at(block* elements, const layout& memory, std::size_t index) noexcept {
    return reinterpret_cast<std::byte*>(elements) + memory.header_bytes +
           (elements->front + index) * memory.element.size_bytes;
}

TENURE_API void relocate(const native_type& type, void* to, void* from, std::size_t count) noexcept;
TENURE_API void destroy(const native_type& type, void* first, std::size_t count) noexcept;

/// An empty block. Throws `std::length_error` past 2^32 - 2 elements.
TENURE_API block* allocate_block(const layout& memory, std::size_t capacity);

/// Destroys the elements and frees the block. No depth overflows the stack.
TENURE_API void destroy_block(block* elements, const layout& memory) noexcept;

/// Copies the elements of `from` into the empty `to`, keeping `to->count` at what has been constructed.
using fill_function = void (*)(block* to, const block* from);

/// A deep copy, whole when it returns. No depth overflows the stack.
TENURE_API block* copy_block(const block* from, const layout& memory, fill_function fill);

inline void add_reference(block* target) noexcept {
    static_cast<shared_block*>(target)->references.fetch_add(1, std::memory_order_relaxed);
}
/// Ends one reference to a `shared_block`, and the block with the last.
TENURE_API void drop_reference(block* target, const layout& memory) noexcept;
inline void add_weak_reference(block* target) noexcept {
    shared_header(target).weak_references.fetch_add(1, std::memory_order_relaxed);
}
TENURE_API void drop_weak_reference(block* target, const layout& memory) noexcept;
/// Whether a weak reference to this target, which may be null, gives nothing.
[[nodiscard]] TENURE_API bool is_expired(const block* target) noexcept;
/// Adds a reference unless the target is expired, and returns whether it did.
[[nodiscard]] TENURE_API bool lock_target(block* target) noexcept;

/// Moves the elements to a block with room for exactly `capacity`. `elements` may be null.
TENURE_API void reallocate(block*& elements, const layout& memory, std::size_t capacity);

/// Counts in `count` unconstructed elements at `index`, and returns the first. `elements` may be null.
/// It grows geometrically, and either end takes amortised constant time. If it throws, nothing has changed.
TENURE_API std::byte* open_gap(block*& elements, const layout& memory, std::size_t index, std::size_t count);
/// Whether `open_gap` would keep the block.
TENURE_API bool gap_fits(const block* elements, const layout& memory, std::size_t index, std::size_t count) noexcept;
/// In place of an `open_gap` that would not: only moves the elements to the block that it would.
TENURE_API void reserve_gap(block*& elements, const layout& memory, std::size_t index, std::size_t count);
/// `open_gap` for a block whose capacity is known to suffice.
TENURE_API std::byte* open_gap_in_place(block* elements, const layout& memory, std::size_t index,
                                        std::size_t count) noexcept;
/// Counts out elements that are already destroyed or moved away.
TENURE_API void close_gap(block* elements, const layout& memory, std::size_t index, std::size_t count) noexcept;

}  // namespace tenure::detail
