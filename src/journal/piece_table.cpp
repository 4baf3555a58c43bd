#include "journal/piece_table.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint64_t extent_mask = 0x7FFF'FFFF;

}  // namespace

piece_table::piece_table(std::uint64_t oldest_extent, std::uint64_t trusted_ids)
    : first_account_(oldest_extent), oldest_(oldest_extent) {
    entries_.trust_below(trusted_ids);
}

std::uint32_t piece_table::place_in(std::uint64_t extent) noexcept {
    return extent == unknown ? std::uint32_t{nowhere} : first_extent + static_cast<std::uint32_t>(extent & extent_mask);
}

std::uint64_t piece_table::extent_of(const entry& single) const noexcept {
    return single.place == nowhere ? unknown : oldest_ + ((single.place - first_extent - oldest_) & extent_mask);
}

piece_table::account& piece_table::account_of(std::uint64_t extent) noexcept {
    return extent == unknown ? unknown_ : accounts_[static_cast<std::size_t>(extent - first_account_)];
}

void piece_table::charge(std::uint64_t extent, std::uint64_t bytes) noexcept {
    account_of(extent).live_bytes += bytes;
    live_bytes_ += bytes;
}

void piece_table::refund(std::uint64_t extent, std::uint64_t bytes) noexcept {
    account_of(extent).live_bytes -= bytes;
    live_bytes_ -= bytes;
}

void piece_table::open_account(std::uint64_t extent) {
    const std::size_t count = accounts_.empty() ? 0 : accounts_.back().stated.size();
    if (count != 0 && count + count / 8 < accounts_.back().stated.capacity()) accounts_.back().stated.shrink_to_fit();
    accounts_.resize(static_cast<std::size_t>(extent - first_account_) + 1);
    // One extent is much like the one before.
    accounts_.back().stated.reserve(count + count / 16);
}

inline void piece_table::note_stated(allocation_id id, std::uint64_t extent) {
    if (extent - first_account_ >= accounts_.size()) open_account(extent);
    auto& stated = accounts_.back().stated;
    if (stated.empty() || stated.back() != id) stated.push_back(id);
}

inline void piece_table::make_single(allocation_id id, entry& cleared, std::uint32_t size_bytes,
                                     std::uint64_t extent) noexcept {
    cleared = {size_bytes, place_in(extent)};
    charge(extent, whole_record_bytes(id, size_bytes));
    freeing_bytes_ += free_record_bytes(id);
    if (size_bytes == 0) has_had_empty_ = true;
}

void piece_table::refund_pieces(allocation_id id, std::uint32_t size_bytes) noexcept {
    const auto pieces = scattered_.find(id);
    pieces->second.for_each(0, size_bytes, [this](rope::run part) { refund(part.tag, part.bytes); });
    scattered_.erase(pieces);
}

inline void piece_table::clear(allocation_id id, entry& found) noexcept {
    if (found.place == scattered) {
        refund_pieces(id, found.size_bytes);
    } else {
        refund(extent_of(found), whole_record_bytes(id, found.size_bytes));
    }
    freeing_bytes_ -= free_record_bytes(id);
    found = {};
}

void piece_table::apply_whole(allocation_id id, std::uint32_t size_bytes, std::uint64_t extent) {
    note_stated(id, extent);
    entry& found = entries_[id];
    // Cleaning does this, and it changes no total.
    if (found.size_bytes == size_bytes && found.place >= first_extent) {
        const std::uint64_t bytes = whole_record_bytes(id, size_bytes);
        account_of(extent_of(found)).live_bytes -= bytes;
        account_of(extent).live_bytes += bytes;
        found.place = place_in(extent);
        return;
    }
    if (found.place != absent) clear(id, found);
    make_single(id, found, size_bytes, extent);
}

void piece_table::apply_free(allocation_id id) noexcept {
    if (entry* found = entries_.find(id); found != nullptr && found->place != absent) clear(id, *found);
}

void piece_table::replace(const record& change, entry& found, std::uint64_t extent) {
    const allocation_id id = change.id;
    const std::uint32_t new_size = found.size_bytes - change.removed_bytes + change.inserted_bytes;
    const bool all = change.removed_bytes == found.size_bytes;
    if (all || (found.place != scattered && extent_of(found) == extent)) {
        clear(id, found);
        return make_single(id, found, new_size, extent);
    }
    rope& pieces = scattered_.try_emplace(id, rope::tagging::constant).first->second;
    if (found.place != scattered) {
        pieces.replace(0, 0, found.size_bytes, extent_of(found));
        refund(extent_of(found), whole_record_bytes(id, found.size_bytes) - found.size_bytes);
    }
    pieces.for_each(change.offset_bytes, change.removed_bytes,
                    [this](rope::run part) { refund(part.tag, part.bytes); });
    pieces.replace(change.offset_bytes, change.removed_bytes, change.inserted_bytes, extent);
    charge(extent, change.inserted_bytes);
    found = {new_size, scattered};
    if (new_size == 0) has_had_empty_ = true;
    if (pieces.run_count() == 1) {
        const std::uint64_t only_extent = pieces.lowest().tag;
        clear(id, found);
        make_single(id, found, new_size, only_extent);
    }
}

void piece_table::apply_part(const record& change, std::uint64_t extent) {
    if (change.states_size()) {
        note_stated(change.id, extent);
        entry& found = entries_[change.id];
        const bool all = change.inserted_bytes == change.size_bytes;
        if (all || found.size_bytes != change.size_bytes) {
            if (found.place != absent) clear(change.id, found);
            make_single(change.id, found, change.size_bytes, all ? extent : unknown);
        }
        if (!all) replace(change, found, extent);
        return;
    }
    entry* found = entries_.find(change.id);
    if (found == nullptr || found->place == absent) return;
    if (change.kind == record_kind::gap) replace(change, *found, unknown);
    // Replay skips a splice until a `put` has begun the allocation, so the new bytes depend on an earlier record.
    if (change.kind == record_kind::splice) replace(change, *found, inherited_extent(change.id, change.offset_bytes));
}

std::vector<allocation_id> piece_table::ids() const {
    std::size_t count = 0;
    entries_.for_each([&](allocation_id /*id*/, const entry& found) { count += found.place != absent ? 1 : 0; });
    std::vector<allocation_id> present;
    present.reserve(count);
    entries_.for_each([&](allocation_id id, const entry& found) {
        if (found.place != absent) present.push_back(id);
    });
    return present;
}

std::size_t piece_table::piece_count(allocation_id id) const noexcept {
    return entries_.at(id).place == scattered ? scattered_.find(id)->second.run_count() : 1;
}

std::uint64_t piece_table::inherited_extent(allocation_id id, std::uint32_t offset_bytes) const noexcept {
    const entry& found = entries_.at(id);
    if (found.place != scattered) return extent_of(found);
    return scattered_.find(id)->second.from(offset_bytes > 0 ? offset_bytes - 1 : 0).tag;
}

std::vector<rope::run> piece_table::pieces_of(allocation_id id) const {
    const entry& found = entries_.at(id);
    if (found.place != scattered) return {{0, found.size_bytes, extent_of(found)}};
    std::vector<rope::run> pieces;
    scattered_.find(id)->second.for_each(0, found.size_bytes, [&](rope::run part) { pieces.push_back(part); });
    return pieces;
}

std::optional<allocation_id> piece_table::find_incomplete() const {
    std::optional<allocation_id> incomplete;
    if (!has_had_empty_ && !has_unknown_bytes()) return incomplete;
    entries_.for_each([&](allocation_id id, const entry& found) {
        if (found.place == absent || incomplete) return;
        const auto is_unknown = [](rope::run part) { return part.tag == unknown; };
        if (found.size_bytes == 0 || (unknown_.live_bytes != 0 && std::ranges::any_of(pieces_of(id), is_unknown))) {
            incomplete = id;
        }
    });
    return incomplete;
}

bool piece_table::next_to_clean(piece& next) noexcept {
    const allocation_id id = account_of(oldest_).stated[cleaned_count_];
    const entry& found = entries_.at(id);
    if (found.place == scattered) {
        const rope::run oldest = scattered_.find(id)->second.lowest();
        next = {id, oldest.offset_bytes, oldest.bytes};
        if (oldest.tag == oldest_) return true;
    } else if (found.place == place_in(oldest_)) {
        next = {id, 0, found.size_bytes};
        return true;
    }
    ++cleaned_count_;
    return false;
}

std::span<allocation_id> piece_table::soon_to_clean(std::span<allocation_id> room) const noexcept {
    const auto ahead =
        std::span(accounts_[static_cast<std::size_t>(oldest_ - first_account_)].stated).subspan(cleaned_count_);
    std::size_t count = 0;
    // Without a branch, the cache misses of all the entries overlap.
    for (const allocation_id id : ahead.first(std::min(ahead.size(), room.size()))) {
        room[count] = id;
        count += entries_.at(id).place == place_in(oldest_) ? 1 : 0;
    }
    return room.first(count);
}

void piece_table::drop_oldest_extent() noexcept {
    if (oldest_ - first_account_ < accounts_.size()) account_of(oldest_) = {};
    if (const std::uint64_t dropped = ++oldest_ - first_account_; dropped * 2 >= accounts_.size()) {
        const auto count = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(dropped, accounts_.size()));
        accounts_.erase(accounts_.begin(), accounts_.begin() + count);
        first_account_ = oldest_;
    }
    cleaned_count_ = 0;
}

}  // namespace tenure::detail
