#include "journal/batch.hpp"

#include <algorithm>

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
            if (pieces != nullptr && change.kind != record_kind::write) pieces->apply(change, extents_[at].number);
        }
    }
    sort_by_id();
    return pieces == nullptr || !pieces->has_unknown_bytes();
}

void batch::sort_by_id() {
    if (!std::ranges::is_sorted(records_, {}, &record::id)) std::ranges::stable_sort(records_, {}, &record::id);
}

void batch::clear() noexcept {
    reset(bytes_);
    reset(extents_);
    reset(records_);
    whole_bytes_ = 0;
}

}  // namespace tenure::detail
