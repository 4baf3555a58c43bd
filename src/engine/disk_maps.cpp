// The edits of a `disk_map`, and the folding that follows them.
#include <tenure/core/backend.hpp>
#include <tenure/core/error.hpp>

#include "edit/change_index.hpp"
#include "engine/engine.hpp"
#include "packed/table_reader.hpp"

namespace tenure::detail {
namespace {

/// One edit. The first entry brings the table into being, and the last ends it.
template <class Edit>
auto edit_table(const place& map, bool may_add, Edit edit) {
    engine& file = engine_of(map);
    const block* const& handle = *reinterpret_cast<block**>(file.resolve(map));
    engine::scope change(file);
    const auto replace = [&](table_handle with) {
        change->change_block(file.site_at(map), slot_type_of<table_handle>, &with);
    };
    if (handle == nullptr && may_add) replace(handle_to(disk_table()));
    decltype(edit(std::declval<table_editor&>())) result{};
    if (handle != nullptr) {
        table_editor entries(*change.operator->(), handle->id, file.keeps_history());
        result = edit(entries);
        if (entry_count(handle) == 0) replace({});
        file.owe_folds(1);
    }
    change.commit();
    return result;
}

}  // namespace

bool put_entry(const place& map, std::string_view key, std::optional<std::string_view> value) {
    return edit_table(map, value.has_value(), [&](table_editor& entries) { return entries.put(key, value); });
}

std::uint64_t erase_entries(const place& map, std::string_view low, std::string_view high) {
    return edit_table(map, false, [&](table_editor& entries) { return entries.erase_between(low, high); });
}

std::vector<std::string> changed_keys(change_index& commit, const place& given) {
    const block* table = *static_cast<block**>(resolve(given));
    place map = given;
    map.id = current_id(given);
    std::vector<std::string> keys;
    if (!commit.covers(map)) return keys;
    const auto add = [&](std::string_view key) { keys.emplace_back(key); };
    const auto add_all = [&](const block* whole) {
        for (disk_position at(whole, ""); !at.is_end(); at.advance(whole)) add(at.key().bytes);
    };
    const auto former = commit.former_blocks(map);
    if (former && !former->empty() && former->front() != nullptr) {
        commit.each_changed_key(former->front()->id, add);
        add_all(former->front());
    }
    if (!former || !former->empty()) {
        add_all(table);
    } else if (table != nullptr) {
        commit.each_changed_key(table->id, add);
    }
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
}

// Nobody waits for a fold to be on the disk: losing it loses no entry.
template <class Fold>
void engine::commit_folds(Fold fold) {
    journal& log = *store_.log();
    const bool deferred = log.defer_syncs(true);
    try {
        scope folding(*this);
        fold();
        // It rounds a leaf up to whole units, and must still pass for one that adds nothing.
        editor_.note_forsaken(editor_.leaf_bytes());
        folding.commit();
    } catch (...) {
        log.defer_syncs(deferred);
        throw;
    }
    log.defer_syncs(deferred);
}

void engine::fold_owed() noexcept {
    constexpr std::uint64_t most_at_once = 64;
    // A fold wins back at least one change, so this is enough to keep up, and to catch up.
    std::uint64_t left = 2 * std::exchange(owed_folds_, 0);
    if (store_.is_scratch()) return;
    try {
        // On a full disk, the notes of what was erased would use up the reserve.
        if (store_.log()->is_short_of_space() && folder_.change_bytes() != 0)
            return commit_folds([&] { folder_.fold_next(editor_); });
        while (left != 0 && folder_.is_due()) {
            commit_folds([&] {
                for (const std::uint64_t end = left - std::min(left, most_at_once); left != end && folder_.is_due();
                     --left)
                    folder_.fold_next(editor_);
            });
        }
    } catch (const std::exception&) {
        // The commit stands. A failed write is reported by the next one, and a damaged leaf by whoever reads it.
    }
}

void engine::repack_tables() {
    if (store_.is_scratch()) return;
    std::vector<allocation_id> tables;
    if (heap_.allocations().live_bytes_of(table_blocks()) == 0) return;
    heap_.allocations().for_each([&](allocation_id id, const entry& known) {
        if (known.is_live() && heap_.allocations().type_of(known).part == disk_part::table) tables.push_back(id);
    });
    constexpr std::size_t most_leaves = 256;
    std::size_t leaves = most_leaves;
    for (const allocation_id id : tables) {
        for (std::optional<std::string> fence = ""; fence && heap_.allocations().find_live(id) != nullptr;) {
            std::optional<std::string> next;
            try {
                commit_folds([&] { next = table_editor(editor_, id).repack(*fence, leaves); });
                fence = std::move(next);
                leaves = std::min(2 * leaves, most_leaves);
            } catch (const error& failure) {
                // The reserve has room for a few leaves at a time, and packing those makes room for more.
                if (failure.code() != errc::disk_full || leaves == 1) throw;
                leaves /= 2;
            }
        }
    }
}

}  // namespace tenure::detail
