#pragma once

#include <memory>
#include <span>
#include <vector>

#include "edit/cell.hpp"
#include "heap/ledger.hpp"

namespace tenure::detail {

/// A place without the means to check it.
struct site {
    allocation_id id = allocation_id::none;
    std::uint32_t index = 0;
    std::uint32_t native_offset = 0;
    std::uint32_t slot_offset = 0;
};

inline site site_of(const place& where) noexcept {
    return {where.id, where.index, where.native_offset, where.slot_offset};
}

/// One edit of memory, with what it takes to reverse it. A transaction is a list of these, and so is a step of history.
struct operation {
    enum class of : std::uint8_t {
        scalar,     ///< Overwrote `count` bytes, which were `old_bits`.
        overwrite,  ///< Moved `count` values to `out`, and others into their place.
        insert,     ///< Moved `count` elements in.
        remove,     ///< Moved them to `out`.
        permute,    ///< Swapped elements, through `out`.
        enlist,     ///< Made what `out` owns live.
        retire,     ///< Ended what `out` owns.
        drop,       ///< The same, since nothing held it any more. An undo leaves it so.
        /// Changed some entries of a `disk_map`. `out` has a leaf that says how they were. Without one, it added the
        /// key that is the first `count` bytes of `old_bits`.
        entries,
    };
    struct details {
        std::vector<run> runs;  ///< Of a scattered insert or remove, as indexes while the elements are in.
        std::vector<index_pair> swaps;
    };

    of what;
    bool in_was_live = false;
    bool is_outside = false;    ///< Of the history's scope.
    bool changes_tags = false;  ///< Whether an overwrite put another alternative anywhere in its values.
    bool is_hidden = false;     ///< Whether it is within a type on disk, which only a rollback reverses this way.
    /// Whether it only gave a container its block or took that, or moved dead entries. The container is the same one.
    bool is_upkeep = false;
    site at{};
    std::uint32_t count = 0;
    std::uint64_t old_bits = 0;
    const slot_type* type = nullptr;
    cell_ref in{};  ///< Where the new values came from. Null if they were plain.
    cell_ref out{};
    std::unique_ptr<details> more{};

    [[nodiscard]] bool overwrites() const noexcept { return what == of::scalar || what == of::overwrite; }
    [[nodiscard]] bool is_plain_insert() const noexcept { return what == of::insert && !in && !more; }
    /// Whether it changed an allocation.
    [[nodiscard]] bool is_edit() const noexcept { return at.id != allocation_id::none; }
    /// A commit without such an operation is no step, and notifies nobody.
    [[nodiscard]] bool is_visible() const noexcept { return is_edit() && !is_hidden; }
    [[nodiscard]] bool is_edit_in_scope() const noexcept { return is_visible() && !is_outside; }
    /// Of an overwrite, in slots.
    [[nodiscard]] std::uint32_t size_bytes() const noexcept {
        return what == of::scalar ? count : count * type->stride;
    }
    /// `single` is room for the answer.
    [[nodiscard]] std::span<const run> runs(run& single) const noexcept {
        single = {at.index, count};
        return more ? std::span<const run>(more->runs) : std::span<const run>(&single, 1);
    }
};

/// Moves values between allocations and cells, keeping the census, the maps' indexes and the parents in step.
/// Nothing here can fail, so an edit does all else first, and a rollback needs nothing else.
class mover {
public:
    mover(table& allocations, ledger& owners) noexcept : table_(allocations), ledger_(owners) {}

    [[nodiscard]] std::byte* address_of(const site& at) const noexcept {
        return table_.element(table_[at.id], at.index) + at.native_offset;
    }

    /// Does an operation. `plain` has the new values unless `in` does; an insert finds room for them.
    void apply(operation& change, void* plain) noexcept;
    /// For an insert whose one gap is already open, in an allocation without an index or at its end.
    void fill_gap(operation& change, void* plain) noexcept;
    /// One plain value, into spare room of an allocation without an index.
    void append(allocation_id id, void* plain) noexcept;
    void reverse(operation& change) noexcept;
    /// Of a text that has room.
    void splice(const edit& change, std::span<const std::byte> inserted) noexcept;

private:
    void replace(operation& change, cell* leaving, cell* arriving, void* plain) noexcept;
    void move_in(const operation& change, cell* from, void* plain) noexcept;
    void move_out(const operation& change, cell* to) noexcept;
    void swap(const operation& change, index_pair pair) noexcept;
    void arrive(const value_span& target, cell* from, void* plain, std::size_t skipped, const site& at) noexcept;
    void leave(const value_span& source, cell* to, std::size_t skipped) noexcept;
    void attach_from(const entry& host, std::uint32_t first) noexcept;
    void detach_from(const entry& host, std::uint32_t first) noexcept;

    table& table_;
    ledger& ledger_;
};

/// Whether an overwrite of this `type` in this allocation replaces a map's whole entry.
inline bool is_map_entry(const block_type& host, const slot_type& type) noexcept {
    return host.index != nullptr && host.element->stride == type.stride;
}

}  // namespace tenure::detail
