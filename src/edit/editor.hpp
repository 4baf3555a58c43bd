#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <tenure/core/alignment.hpp>
#include <vector>

#include "edit/boundary.hpp"
#include "edit/custody.hpp"
#include "edit/edit_log.hpp"
#include "edit/index_upkeep.hpp"
#include "edit/operation.hpp"
#include "heap/heap.hpp"
#include "packed/disk_table.hpp"

namespace tenure::detail {

struct track;
class tracks;

/// Copies the 1, 2, 4 or 8 bytes of a native number, as they are or as its slot.
inline void copy_scalar(void* to, const void* from, std::uint32_t size_bytes) noexcept {
    switch (size_bytes) {
        case 8: std::memcpy(to, from, 8); break;
        case 4: std::memcpy(to, from, 4); break;
        case 2: std::memcpy(to, from, 2); break;
        default: std::memcpy(to, from, 1); break;
    }
}
inline void encode_scalar(std::byte* slot, const void* value, std::uint32_t size_bytes) noexcept {
    copy_scalar(slot, value, size_bytes);
    if constexpr (std::endian::native == std::endian::big) std::reverse(slot, slot + size_bytes);
}

/// The one way to change a heap. It does each edit of a transaction in memory, and keeps both the way back and what a
/// commit must write. An edit that throws may leave part of its work, for `roll_back_to` to undo.
class editor {
public:
    /// How far a transaction has come.
    struct mark {
        std::size_t operations = 0, ledger = 0, stamps = 0, indexes = 0;
        edit_log::mark log{};
        bool has_replaced_scope = false;
    };
    /// The outermost is the transaction.
    struct savepoint {
        std::uint64_t stamp;
        mark start;
        bool runs_function;                            ///< Whether it is that of `transact`.
        std::size_t filter_at = std::size_t{1} << 12;  ///< So many operations of its own start a search for repeats.
    };

    /// `leaf_bytes` is that of the `environment`.
    editor(heap& values, std::uint32_t leaf_bytes) noexcept;
    ~editor();

    [[nodiscard]] const table& allocations() const noexcept { return table_; }
    [[nodiscard]] const std::string& file_name() const noexcept { return file_name_; }
    [[nodiscard]] std::uint32_t leaf_bytes() const noexcept { return leaf_bytes_; }

    [[nodiscard]] std::span<const savepoint> savepoints() const noexcept { return savepoints_; }
    void open_savepoint(bool runs_function) { savepoints_.push_back({stamps_.fresh(), position(), runs_function}); }
    /// Makes the transaction that has just begun one that repeats another writer's commits. See `ledger`.
    void begin_mirroring() noexcept {
        ledger_.begin_mirroring();
        has_replaced_scope_ = !scope_.is_whole_file();
    }
    [[nodiscard]] bool is_mirroring() const noexcept { return ledger_.is_mirroring(); }
    /// Merges the innermost savepoint into the one around it.
    void close_savepoint() noexcept;
    /// Rolls back the savepoint at this depth, and all inside it. Depth 0 is the transaction.
    void roll_back_to(std::size_t depth) noexcept;

    // Within a savepoint:
    void overwrite_scalar(const site& at, const void* value, std::uint32_t size_bytes);
    /// The old values stay allocated in the file if they go to a cell that is `kept`.
    void overwrite(const site& at, const slot_type& type, incoming values, cell* kept = nullptr);
    /// Points a null handle at a new, empty block, which must gain an element before the commit.
    void give_block(const site& at, const slot_type& handle_type, std::size_t capacity);
    /// Overwrites a container's handle as `is_upkeep`, such as when it loses its last element.
    void change_block(const site& at, const slot_type& handle_type, void* with);
    /// `handle` points at the block, and follows it if it grows.
    void insert(block*& handle, std::uint32_t index, incoming values);
    /// The quick way to append one plain value, if the savepoint's last edit appended to this block and there is room.
    /// It needs no savepoint of its own: if it throws, it has done nothing.
    bool continue_append(block* elements, void* value);
    /// Puts elements at these indexes, as they are afterwards, of a block that has room for them.
    void insert(allocation_id id, std::span<const run> runs, incoming values);
    /// A block that this empties must lose its handle before the commit.
    void remove(allocation_id id, std::span<const run> runs, cell* kept = nullptr);
    /// Has `prepare` remove the dead entries at the end of a map.
    void trim_at_commit(allocation_id map) { untrimmed_.push_back(map); }
    /// Removes these dead entries of a map, so that the later ones shift.
    void remove_dead(allocation_id map, std::span<const run> runs);
    void permute(allocation_id id, std::span<const index_pair> swaps);
    /// Replaces a run of elements by pieces of it and by `fresh` plain values. Some element must stay.
    void rearrange(block*& handle, run replaced, std::span<const piece> pieces, void* fresh);
    /// For a block of bytes.
    void splice(block*& handle, std::uint32_t offset_bytes, std::uint32_t removed_bytes,
                std::span<const std::byte> inserted);
    /// Says that the edits of a `disk_map`'s table have changed these entries, which `before` has as they were.
    void note_entries(allocation_id table, disk_leaf before);
    /// The same for one entry, which had this value or none.
    void note_entry(allocation_id table, std::string_view key, std::optional<std::string_view> before);
    /// For a `table_editor`: a leaf that it has read, and a change that it is about to make.
    struct table_scratch {
        std::string leaf, change;
    };
    [[nodiscard]] table_scratch& scratch() noexcept { return scratch_; }
    /// As `change_set::forsaken_bytes`.
    void note_forsaken(std::uint64_t bytes) noexcept { forsaken_bytes_ += bytes; }
    /// Make what a filled cell owns live, and end it. `how` is `retire` or `drop`.
    void enlist(cell& value);
    void retire(cell& value, operation::of how);
    /// Throws `errc::cycle` if `host` hangs from the detached value.
    void refuse_cycle(cell& value, allocation_id host);
    /// Ends the detached values that were dropped; with `all`, the held ones too.
    void free_detached(bool all);
    /// Ends the shared targets that only dead cycles own.
    void collect();
    /// Does the opposite of an earlier transaction, and ends the shared targets that were `born` in it.
    void invert(std::span<const operation> done, std::span<const allocation_id> born);

    /// What the commit must write. If that fails, roll all of the transaction back.
    [[nodiscard]] change_set prepare();
    /// Once it is written: ends the transaction, and returns its operations, which last until `finish`.
    [[nodiscard]] std::vector<operation>& end_transaction() noexcept {
        savepoints_.clear();
        return operations_;
    }
    template <class Visit>
    void each_dormant(Visit visit) const {
        ledger_.each_dormant(visit);
    }
    /// Destroys the operations that the history left, and frees the ids of dormant allocations unless it keeps
    /// them. It never keeps those outside its scope.
    void finish(bool keeps_dormant) noexcept;
    /// For what the history kept. It does nothing unless the allocation is dormant.
    void dispose(allocation_id id) noexcept;

    /// Outside a transaction, these change plain bytes and keep no way back: `write(change_set)` comes first, and
    /// nothing can fail after it.
    template <class Write>
    void overwrite_scalar_alone(const site& at, std::byte* target, const void* value, std::uint32_t size_bytes,
                                Write write) {
        // The cache line takes about as long to arrive as the log takes to write.
        __builtin_prefetch(target, 1);
        const edit change = edit_at(at, size_bytes, size_bytes);
        std::array<std::byte, sizeof(std::uint64_t)> slot;
        encode_scalar(slot.data(), value, size_bytes);
        write(change_set{.edits = {&change, 1}, .inserted = {slot.data(), size_bytes}});
        copy_scalar(target, value, size_bytes);
    }
    template <class Write>
    void replace_inline_alone(const site& at, const slot_type& type, std::byte* target, const void* value,
                              Write write) {
        const edit change = edit_at(at, type.stride, type.stride);
        std::array<std::byte, std::max(string_stride, integer_stride)> slot{};
        encode_slots(type, value, 1, slot.data());
        write(change_set{.edits = {&change, 1}, .inserted = {slot.data(), type.stride}});
        std::memcpy(target, value, type.native.size_bytes);
    }
    template <class Write>
    void splice_alone(block*& text, std::uint32_t offset_bytes, std::uint32_t removed_bytes,
                      std::span<const std::byte> inserted, Write write) {
        if (inserted.size() > removed_bytes)
            reserve_text(text, offset_bytes + removed_bytes, inserted.size() - removed_bytes);
        const edit change{text->id, offset_bytes, removed_bytes, static_cast<std::uint32_t>(inserted.size())};
        write(change_set{.edits = {&change, 1}, .inserted = inserted});
        mover_.splice(change, inserted);
    }

    /// Swaps the two blocks, and the allocation stays with `handle`.
    template <class Write>
    void replace_text_alone(block*& handle, block*& text, Write write) {
        const allocation_id id = handle->id;
        table_.replace_block(id, text);
        try {
            write(change_set{.created = {&id, 1}});
        } catch (...) {
            table_.replace_block(id, handle);
            throw;
        }
        std::swap(handle, text);
    }

    /// Limits what counts as inside to this part of the root. Not within a transaction, and only while the history
    /// keeps nothing. Throws `errc::foreign_value` if a shared target is on both sides.
    [[nodiscard]] boundary::sides sides_for(const boundary& scope) {
        return scope.find_sides(table_, custody_, file_name_);
    }
    void set_scope(const boundary& scope, const boundary::sides& found) noexcept;
    [[nodiscard]] const boundary& scope() const noexcept { return scope_; }
    [[nodiscard]] bool is_outside(const site& at) const noexcept { return scope_.is_outside(table_, at); }
    /// Whether the transaction has overwritten something larger than the scope. The sides are then in disorder.
    [[nodiscard]] bool has_replaced_scope() const noexcept { return has_replaced_scope_; }

    [[nodiscard]] custody& detached() noexcept { return custody_; }
    [[nodiscard]] index_upkeep& indexes() noexcept { return indexes_; }
    /// Null until a value is tracked.
    [[nodiscard]] tracks* tracked() const noexcept { return tracks_.get(); }
    void start_tracking(std::function<void(track&, bool is_leaving)> announcer);
    void stop_tracking() noexcept;

private:
    /// While it lives, operations are `is_upkeep`.
    class upkeep {
    public:
        explicit upkeep(editor& edits, bool is_so = true) noexcept : flag_(edits.is_upkeep_ = is_so) {}
        ~upkeep() { flag_ = false; }

    private:
        bool& flag_;
    };

    [[nodiscard]] mark position() const noexcept {
        return {operations_.size(),  ledger_.position(), stamps_.position(),
                indexes_.position(), log_.position(),    has_replaced_scope_};
    }
    [[nodiscard]] edit edit_at(const site& at, std::uint32_t removed_bytes,
                               std::uint32_t inserted_bytes) const noexcept {
        return {at.id, at.index * table_.stride_of(table_[at.id]) + at.slot_offset, removed_bytes, inserted_bytes};
    }
    [[nodiscard]] destination destination_of(const site& at) const noexcept {
        return {at.id, at.index, is_outside(at), has_replaced_scope_};
    }
    operation& classify(operation& change) const noexcept {
        change.is_outside = is_outside(change.at);
        change.is_hidden =
            table_.type_of(change.at.id).part != disk_part::none && change.what != operation::of::entries;
        return change;
    }
    operation& record(operation&& change);
    /// Made in place: moving an operation that was just written stalls the processor.
    operation& record(operation::of what, const site& at, std::uint32_t count) {
        operation& change = operations_.emplace_back();
        change.what = what;
        change.at = {at.id, at.index, at.native_offset, at.slot_offset};
        change.count = count;
        return classify(change);
    }
    void reserve_text(block*& text, std::uint32_t offset_bytes, std::size_t added_bytes);
    void roll_back(const mark& to) noexcept;
    void roll_tracks_back(std::span<operation> undone) noexcept;
    /// For an edit that retains plain values, which its caller may destroy before any savepoint is rolled back.
    template <class Edit>
    void all_or_nothing(Edit edit);
    void drop_repeats(savepoint& open) noexcept;
    void trim_maps();
    /// An allocation that the file lacks is logged whole at the commit, and another writer's commits are logged
    /// already.
    [[nodiscard]] bool logs_edits_of(allocation_id id) const noexcept {
        return table_[id].is_in_file() && !ledger_.is_mirroring();
    }

    void overwrite(const site& at, const slot_type& type, incoming values, cell_ref out, bool keep_live);
    void remove(allocation_id id, std::span<const run> runs, cell_ref out, bool keep_live);
    void invert(const operation& done);
    void restore_entries(allocation_id id, const disk_leaf& before);
    void take_in(operation& change, incoming values, bool host_is_live);
    void let_out(operation& change, const value_span& values, bool keep_live);
    void revive_detached(cell& value);
    void replace(operation change, incoming values, bool keep_live);
    /// These three leave it to the caller to make guards stale. `put_in` needs the room to be there.
    void put_in(allocation_id id, std::span<const run> runs, incoming values);
    void take_out(allocation_id id, std::span<const run> runs, cell_ref out, bool keep_live);
    /// `moved` has the indexes in the swaps, ascending.
    void swap_elements(allocation_id id, std::span<const index_pair> swaps, std::span<const std::uint32_t> moved);
    void reorder(allocation_id id, std::uint32_t first, std::span<const piece> pieces);
    void mark_inserted(allocation_id id, std::uint32_t index);
    void mark_changed_tags(const site& at, const slot_type& type, const std::byte* before, const std::byte* after);
    void log_values(const site& at, std::size_t removed, const value_span& inserted);

    table& table_;
    stamps& stamps_;
    ledger& ledger_;
    const std::string& file_name_;
    const std::uint32_t leaf_bytes_;
    std::uint64_t forsaken_bytes_ = 0;
    mover mover_{table_, ledger_};
    index_upkeep indexes_{table_, file_name_};
    custody custody_;
    boundary scope_;
    bool has_replaced_scope_ = false;
    bool is_upkeep_ = false;
    std::vector<savepoint> savepoints_;
    std::vector<operation> operations_;
    std::vector<allocation_id> untrimmed_;
    std::vector<std::byte> slots_;  ///< Scratch for comparing tags.
    table_scratch scratch_;
    edit_log log_;
    std::unique_ptr<tracks> tracks_;
};

}  // namespace tenure::detail
