#include "journal/batch.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/scratch_list.hpp"

namespace tenure::detail {

void batch::add(std::span<const std::byte> records, std::uint64_t extent_number) {
    if (extents_.empty() || extents_.back().number != extent_number) extents_.push_back({bytes_.size(), extent_number});
    bytes_.insert(bytes_.end(), records.begin(), records.end());
}

bool batch::gather(piece_table* pieces) {
    extents_.push_back({bytes_.size(), 0});
    for (std::size_t at = 0; extents_[at].first_byte < whole_bytes_; ++at) {
        std::span<const std::byte> left(bytes_.data() + extents_[at].first_byte,
                                        bytes_.data() + std::min(extents_[at + 1].first_byte, whole_bytes_));
        while (!left.empty()) {
            record& change = records_.emplace_back();
            if (!decode_record(left, change) || (pieces != nullptr && !pieces->admits(change))) return false;
            if (pieces != nullptr) pieces->apply(change, extents_[at].number);
        }
    }
    sort_by_id();
    return pieces == nullptr || !pieces->has_unknown_bytes();
}

// A byte at a time, which keeps the order of equal ids and takes a third of the time of comparing.
void batch::sort_by_id() {
    if (std::ranges::is_sorted(records_, {}, &record::id)) return;
    const auto highest = static_cast<std::uint64_t>(std::ranges::max(records_, {}, &record::id).id);
    sorting_.resize(records_.size());
    for (unsigned shift = 0; highest >> shift != 0; shift += 8) {
        const auto digit = [shift](const record& one) { return static_cast<std::uint32_t>(one.id) >> shift & 0xFF; };
        std::array<std::size_t, 256> next{};
        for (const record& one : records_) ++next[digit(one)];
        std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
        for (const record& one : records_) sorting_[next[digit(one)]++] = one;
        records_.swap(sorting_);
    }
}

std::vector<segment_register::naming> batch::namings(const segment_table& named) const {
    std::vector<segment_register::naming> found;
    for (const record& one : records_) {
        const bool goes_on = !found.empty() && found.back().id == one.id;
        if (one.kind == record_kind::segment || goes_on || named.find(one.id) != nullptr)
            found.push_back({one.id, one.place()});
    }
    return found;
}

void batch::clear() noexcept {
    reset(bytes_);
    reset(extents_);
    reset(records_);
    reset(sorting_);
    whole_bytes_ = 0;
}

}  // namespace tenure::detail
