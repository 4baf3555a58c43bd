#include "journal/stretches.hpp"

#include <utility>

#include "core/formatted.hpp"
#include "journal/record.hpp"
#include "log/scavenger.hpp"

namespace tenure::detail {
namespace {

/// A splice that does not fit its frame is cut at any byte, and goes on in the next. Half of one would shift all the
/// slots behind it out of step, so a splice that may have lost its other half is dropped with it.
class stretch_gatherer final : public log_finds, public scavenged_log {
public:
    void on_header(const header& fields) override { cipher = fields.cipher; }

    void on_frame(const frame& found) override {
        std::vector<std::byte>& records = stretches.back().records;
        const bool may_go_on =
            after_loss_ && (starts_extent(found) || found.offset - last_offset_ >= max_payload_bytes);
        after_loss_ = false;
        last_offset_ = found.offset;
        unfinished_bytes_ = 0;
        record change;
        const std::byte* const first =
            found.records.data() + (cipher ? sealed_payload{found.payload()}.clear().size() : 0);
        for (auto payload = found.records; !payload.empty();) {
            const std::byte* const start = payload.data();
            if (!decode_record(payload, change)) {
                return on_loss(formatted("the frame at offset {} holds an impossible record", found.offset));
            }
            const bool is_splice = change.kind == record_kind::splice;
            if (may_go_on && start == first && is_splice && change.removed_bytes == 0) continue;
            records.insert(records.end(), start, payload.data());
            const bool unfinished = is_splice && found.kind == frame_kind::part;
            unfinished_bytes_ = unfinished ? static_cast<std::size_t>(payload.data() - start) : 0;
        }
    }

    void on_loss(std::string cause) override {
        std::vector<std::byte>& records = stretches.back().records;
        records.resize(records.size() - std::exchange(unfinished_bytes_, 0));
        stretches.push_back({.loss_before = std::move(cause)});
        after_loss_ = true;
    }

    void on_spare(spare found) override {
        stretches.back().spares.push_back({stretches.back().records.size(), std::move(found)});
    }

    /// First, so that whatever the log says overrules it.
    void on_stray_spare(spare found) override {
        found.synced = false;
        stretches.front().spares.insert(stretches.front().spares.begin(), {0, std::move(found)});
    }

private:
    [[nodiscard]] bool starts_extent(const frame& found) const noexcept {
        return found.offset % min_alignment_bytes == frame_overhead_bytes + extent_payload_bytes(cipher != nullptr);
    }

    bool after_loss_ = false;
    std::uint64_t last_offset_ = first_extent_offset;  ///< Of the frame before.
    std::size_t unfinished_bytes_ = 0;                 ///< Of the last record, if it may go on in the next frame.
};

}  // namespace

scavenged_log read_stretches(disk_file& disk, keyring& keys) {
    stretch_gatherer gatherer;
    scavenge(disk, keys, gatherer);
    return {std::move(gatherer.stretches), gatherer.cipher};
}

}  // namespace tenure::detail
