#pragma once

#include <cstddef>
#include <span>
#include <tenure/core/alignment.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/core/place.hpp>
#include <tenure/core/stored_type.hpp>

namespace tenure {
class string;
}

/// All that guards and cursors ask of a file. Whatever takes a place throws `errc::stale_guard` or `errc::closed` if it
/// is gone. Each edit is atomic, and a commit of its own outside a transaction.
namespace tenure::detail {

[[nodiscard]] TENURE_API void* resolve(const place& where);
[[nodiscard]] TENURE_API bool is_valid(const place& where) noexcept;
/// Of a valid place. A follower's reload may have given its allocation another id since the place was taken.
[[nodiscard]] TENURE_API allocation_id current_id(const place& where) noexcept;
[[nodiscard]] TENURE_API std::uint64_t element_stamp(anchor* file, allocation_id id, std::uint32_t index) noexcept;
/// Of a block that the valid `owner` points at.
[[nodiscard]] inline place element_place(const place& owner, const block* elements, std::size_t index) noexcept {
    const auto position = static_cast<std::uint32_t>(index);
    return {owner.file, element_stamp(owner.file, elements->id, position), elements->id, position, 0, 0, 0};
}
/// Of the alternative that the valid `sum` holds, `native_offset` bytes into it.
[[nodiscard]] TENURE_API place alternative_place(const place& sum, std::size_t native_offset);

/// A hint that the text of this `string` is about to be read.
TENURE_API void prefetch_text(const string& text) noexcept;

/// For a value whose slot is its 1, 2, 4 or 8 bytes in little-endian order.
TENURE_API void overwrite_scalar(const place& where, const void* value, std::uint32_t size_bytes);
/// The quick way to set a string, if both texts are long and nothing else needs to learn of it. The new text takes over
/// the allocation, and `text` is left with the old one. False if it has done nothing.
[[nodiscard]] TENURE_API bool replace_long_text(const place& where, string& text);
/// The same for a string or an integer, if neither the old one nor the new one has an allocation.
[[nodiscard]] TENURE_API bool replace_inline(const place& where, const slot_type& type, void* value);
/// Several values replace as many elements of a vector, or of an array of values without tags.
TENURE_API void overwrite(const place& where, const slot_type& given, incoming values);
/// Returns the old value in a cell, which the caller must `drop`.
[[nodiscard]] TENURE_API cell* exchange(const place& where, const slot_type& given, incoming value);

/// A vector, map or long string. The first element brings its block into being, and the last ends it.
struct container {
    const place& handle;
    const slot_type& type;
};

/// Throws `errc::limit` if it could never hold so many elements.
TENURE_API void require_storable(const container& whole, std::size_t count);
inline constexpr std::size_t at_end = SIZE_MAX;
/// Returns the place of the first new element, if there is one.
TENURE_API place insert(const container& into, std::size_t index, incoming values);
/// Throws `std::out_of_range` unless all of those elements exist. Plain bytes may come from the vector itself.
TENURE_API void overwrite_run(const container& within, std::size_t index, incoming values);
/// Gives it the content of a plain one, be that a `disk_map` or an `on_disk`. To a track it stays the same value.
TENURE_API void replace_content(const container& whole, void* with);
/// `runs` ascend, and none is empty.
TENURE_API void erase(const container& from, std::span<const run> runs);
[[nodiscard]] TENURE_API cell* remove(const container& from, std::size_t index);
/// Moves a plain live entry, whose key the map lacks, into a dead one or to the end. Returns which that is.
TENURE_API std::uint32_t insert_entry(const container& map, void* live);
/// The same, but always to the end. Once most entries are dead it first removes those, so that the others shift.
TENURE_API std::uint32_t append_entry(const container& map, void* live);
/// Makes an entry dead. `dead` is a plain dead entry.
TENURE_API void erase_entry(const container& map, std::uint32_t entry, void* dead);
/// Throws `errc::constraint` if two entries of the `indexed_map` have one key in a unique index.
TENURE_API void require_unique(const place& map);
TENURE_API void permute(const container& within, std::span<const index_pair> swaps);
/// Replaces a run of elements by pieces of it and by the `fresh` plain values. Some element must stay. Guards to the
/// elements that keep their index stay valid.
TENURE_API void rearrange(const container& within, run replaced, std::span<const piece> pieces, void* fresh);
/// The text stays long, and `inserted` is no part of it.
TENURE_API void splice_text(const place& handle, std::size_t offset_bytes, std::size_t removed_bytes,
                            std::span<const std::byte> inserted);

[[nodiscard]] TENURE_API savepoint_id begin(const place& anywhere);
TENURE_API void commit(savepoint_id open);
TENURE_API void roll_back(savepoint_id open) noexcept;
[[nodiscard]] TENURE_API bool in_transaction(const place& anywhere);

/// Between these two, an edit of the file throws `errc::in_transaction`. The first throws what an edit would.
TENURE_API void forbid_edits(const place& anywhere);
TENURE_API void allow_edits(const place& anywhere) noexcept;
/// Throws `errc::schema_mismatch`, with the file's name.
[[noreturn]] TENURE_API void refuse_value(const place& anywhere, std::string_view cause);

/// Throws `errc::stale_guard` if the cell is null or empty.
[[nodiscard]] TENURE_API void* detached_value_in(cell* held);
[[nodiscard]] TENURE_API bool is_filled(const cell* held) noexcept;
/// Whether the value is of that file, and on that side of its history's scope.
[[nodiscard]] TENURE_API bool may_transfer_to(const cell* held, const place& where);
/// Frees the value in its file now, if nothing can bring it back there. Returns whether it may be moved from.
[[nodiscard]] TENURE_API bool give_up(cell* held) noexcept;
TENURE_API void drop(cell* held) noexcept;

/// A *holder* is a detached box, which gives a `detached_value` a place for cursors to edit. This makes one of the
/// `plain` box. Given a `zero`, it transfers the value at `where` into it, and leaves that.
[[nodiscard]] TENURE_API cell* make_holder(const place& where, const slot_type& type, void* plain, void* zero);
/// Throws `errc::stale_guard` if the holder is null or has been freed.
[[nodiscard]] TENURE_API place place_in_holder(const place& anywhere, cell* holder);
/// Transfers the value to `where`, and frees the holder.
TENURE_API void store_from_holder(const place& where, cell& holder, void* zero);

}  // namespace tenure::detail
