#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <deque>
#include <string>
#include <tenure/core/reports.hpp>
#include <tenure/core/stored_type.hpp>
#include <unordered_map>
#include <vector>

#include "core/id_table.hpp"
#include "journal/change_set.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// Where an allocation stands. A *live* one has an owner, and the file has what was live at the last commit.
///
///                create           commit
///         free ---------> fresh ---------> stored
///          ^              |   ^            |   ^
///          |          end |   | revive end |   | revive
///          |   dispose    v   |   commit   v   |
///          +---------- dormant <--------- ending
///
/// A rollback takes `end` and `revive` back, and a failed commit takes `commit` back. Loading starts at `stored`.
enum class life : std::uint8_t {
    free,     ///< The id is not in use.
    dormant,  ///< It keeps its id and its memory, since a rollback or an undo may revive it.
    ending,   ///< The same, and the commit must free it in the file.
    fresh,    ///< Live, and the commit must write it whole.
    stored,   ///< Live, and the commit must write its edits.
};

/// What a heap knows of one allocation.
struct entry {
    block* elements = nullptr;
    std::uint64_t stamp = 0;                     ///< Of when it last came to life.
    allocation_id parent = allocation_id::none;  ///< None for the root, a shared target or the top of a detached value.
                                                 ///< Of a free entry but the first: the one before it in their list.
    std::uint32_t marks = 0;  ///< Names its marks in `stamps`. Zero until a guard into it goes stale.
    union {
        std::uint32_t shares = 0;  ///< Of a shared target: its owners in the file.
        /// Of any other: which element of its parent owned it when that was last known. Only a hint.
        mutable std::uint32_t position;
        allocation_id next_free;
    };
    std::uint16_t type = 0;
    life state = life::free;
    bool may_be_in_cycle : 1 = false;  ///< If so, counting references may never release its memory.
    bool is_outside : 1 = false;       ///< Of the history's scope. Then no step names it.

    [[nodiscard]] bool is_live() const noexcept { return state == life::fresh || state == life::stored; }
    [[nodiscard]] bool is_in_file() const noexcept { return state == life::ending || state == life::stored; }
    /// The `commit` step of the drawing, forwards or back.
    void set_in_file(bool in_file) noexcept {
        assert(state != life::free && in_file != is_in_file());
        state = is_live() ? (in_file ? life::stored : life::fresh) : (in_file ? life::ending : life::dormant);
    }
};

/// The allocations of one file by id, and their census.
class table final : public contents {
public:
    explicit table(bool reuse_ids) : reuse_ids_(reuse_ids) {}

    [[nodiscard]] entry& operator[](allocation_id id) noexcept { return entries_.at(id); }
    [[nodiscard]] const entry& operator[](allocation_id id) const noexcept { return entries_.at(id); }
    /// Null, or a free entry, for an id that is not in use.
    [[nodiscard]] const entry* find(allocation_id id) const noexcept { return entries_.find(id); }
    /// Null unless the id is live.
    [[nodiscard]] const entry* find_live(allocation_id id) const noexcept {
        const entry* found = entries_.find(id);
        return found != nullptr && found->is_live() ? found : nullptr;
    }
    /// The entry of this very block, or null.
    [[nodiscard]] const entry* find(const block* elements) const noexcept {
        const entry* found = entries_.find(elements->id);
        return found != nullptr && found->elements == elements ? found : nullptr;
    }
    [[nodiscard]] const block_type& type_of(const entry& known) const noexcept { return *types_[known.type].type; }
    [[nodiscard]] const block_type& type_of(allocation_id id) const noexcept { return type_of((*this)[id]); }
    [[nodiscard]] bool is_shared(const entry& known) const noexcept { return types_[known.type].is_shared; }
    [[nodiscard]] std::uint32_t stride_of(const entry& known) const noexcept { return types_[known.type].stride; }
    [[nodiscard]] const std::string& type_name(const entry& known) const noexcept { return *types_[known.type].name; }
    [[nodiscard]] std::byte* element(const entry& known, std::size_t index) const noexcept {
        const known_type& type = types_[known.type];
        return reinterpret_cast<std::byte*>(known.elements) + type.header_bytes +
               (known.elements->front + index) * type.element_bytes;
    }
    /// The root, shared target or top of a detached value that a live allocation hangs from. O(depth).
    [[nodiscard]] allocation_id top_of(allocation_id id) const noexcept {
        while ((*this)[id].parent != allocation_id::none) id = (*this)[id].parent;
        return id;
    }
    /// Calls `visit(id, entry)` for each id that is in use.
    template <class Visit>
    void for_each(Visit&& visit) const {
        entries_.for_each([&](allocation_id id, const entry& known) {
            if (known.state != life::free) visit(id, known);
        });
    }
    [[nodiscard]] std::vector<allocation_id> live_ids() const;
    /// Whether a live allocation's type satisfies `test`, without a look at the allocations.
    template <class Test>
    [[nodiscard]] bool any_type(Test test) const {
        return std::ranges::any_of(types_,
                                   [&](const known_type& t) { return t.live.allocations > 0 && test(*t.type); });
    }

    /// While loading: ids below `limit` may come in any order. After it, `list_free_ids`.
    void trust_below(std::uint64_t limit) noexcept { entries_.trust_below(limit); }
    [[nodiscard]] std::uint64_t trusted() const noexcept { return entries_.trusted(); }
    void list_free_ids() noexcept;

    /// Gives the block a live entry, under `id` or, for none, under a free id. Returns null past a limit.
    entry* add(allocation_id id, block* elements, const block_type& type, life state);
    /// Frees a dormant entry.
    void remove(allocation_id id) noexcept;
    /// Moves an entry to a free id. It cannot fail if that id was ever in use.
    void renumber(allocation_id from, allocation_id to);
    /// Brings the `position` of each of these children of `host` up to date.
    void locate(const entry& host, std::span<const allocation_id> children) const noexcept;

    /// These keep the census: every change of liveness or length goes through them.
    void set_live(entry& known, bool live) noexcept;
    void count_elements(const entry& known, std::int64_t added) noexcept {
        known_type& type = types_[known.type];
        if (known.is_live()) type.live.bytes += static_cast<std::uint64_t>(added * type.stride);
    }
    /// For a live allocation that owns nothing.
    void replace_block(allocation_id id, block* elements) noexcept {
        entry& known = (*this)[id];
        count_elements(known, std::int64_t{elements->count} - known.elements->count);
        elements->id = std::exchange(known.elements->id, allocation_id::none);
        known.elements = elements;
    }
    /// Has a live allocation name another copy of its segment.
    void replace_segment(allocation_id id, segment_ref content) noexcept;
    /// Of the live allocations of one type, as the census counts them.
    [[nodiscard]] std::uint64_t live_bytes_of(const block_type& type) const noexcept;
    /// Of the segment that it names, or 0.
    [[nodiscard]] std::uint32_t segment_bytes(const entry& known) const noexcept;
    /// Above the ids of all changes of leaves.
    [[nodiscard]] std::uint32_t id_limit() const noexcept { return id_limit_; }
    /// It leaves out the schema, whose type has no name.
    [[nodiscard]] tenure::census census() const;

    [[nodiscard]] std::uint32_t size_bytes(allocation_id id) const noexcept override {
        const entry& known = (*this)[id];
        return known.elements->count * stride_of(known);
    }
    void read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept override;
    void prefetch(std::span<const allocation_id> ids) const noexcept override;

    [[nodiscard]] bool may_have_segments() const noexcept override { return has_met_segments_; }
    [[nodiscard]] segment_ref segment_of(allocation_id id) const override;
    /// All of an allocation, as the file has it.
    [[nodiscard]] unique_bytes encoded(allocation_id id) const;
    void add_to(image& state, allocation_id id) const;

    /// Forgets every entry, and none of the names.
    void clear() noexcept;

private:
    /// It repeats what every edit needs of the type, which lies several pointers away there.
    struct known_type {
        const block_type* type;
        std::uint32_t header_bytes, element_bytes, stride;
        bool is_plain, is_shared, is_segment;
        const std::string* name;
        tenure::census::tally live{};
    };

    [[nodiscard]] std::uint16_t& guess_for(const block_type& type) const noexcept {
        return recent_types_[reinterpret_cast<std::uintptr_t>(&type) / 64 % recent_types_.size()];
    }
    /// The number of types if it is not among them.
    [[nodiscard]] std::size_t find_number(const block_type& type) const noexcept;
    [[gnu::noinline]] void add_type(const block_type& type);
    [[nodiscard]] allocation_id take_free_id();
    /// Counts an allocation in or out, once it has its new state.
    void count(const entry& known, bool is_live) noexcept;
    void read_encoded(const entry& known, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept;
    [[nodiscard]] bool is_listed_when_free(allocation_id id) const noexcept;
    void unlist(allocation_id id) noexcept;

    id_table<entry> entries_;
    allocation_id first_free_ = allocation_id::none;
    std::uint32_t next_unused_ = static_cast<std::uint32_t>(allocation_id::root) + 1;
    std::uint32_t id_limit_ = 0;
    bool reuse_ids_;
    bool has_met_segments_ = false;

    std::vector<known_type> types_;
    std::deque<std::string> names_;
    std::unordered_map<const block_type*, std::uint16_t> type_numbers_;
    mutable std::array<std::uint16_t, 64> recent_types_{};  ///< By address; each is only a guess.
};

/// Writes `count` slots.
void encode_slots(const slot_type& type, const void* values, std::size_t count, std::byte* slots) noexcept;

}  // namespace tenure::detail
