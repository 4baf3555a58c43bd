#pragma once

#include <array>
#include <vector>

#include "journal/writer.hpp"
#include "log/spares.hpp"

namespace tenure::detail {

/// Keeps the schema in one spare and, in the other, the root and the small allocations that lead on from it, since
/// losing any of those from the log would cost all that lies behind them.
///
/// Whenever it is called, `source` must hold exactly the file's allocations.
class spare_keeper {
public:
    /// All three outlive it.
    spare_keeper(disk_file& disk, journal_writer& writer, const contents& source);

    /// Renews the spares after the first commit, and then ever more seldom. It keeps a failure to itself.
    void after_commit() noexcept {
        if (writer_.log().position() >= due_position_) [[unlikely]] {
            renew_changed();
        }
    }
    /// Writes both anew. No power cut may be able to undo a commit and leave them.
    void renew_synced();
    /// The same at the end, if the log has grown. It keeps a failure to itself, since the commits stand.
    void finish() noexcept;

    [[nodiscard]] std::uint64_t written_bytes() const noexcept { return written_bytes_; }

private:
    void renew_changed() noexcept;
    void renew(bool synced);
    void gather_schema();
    void gather_root();
    /// Adds an allocation to `draft_` if that stays within `limit_bytes`, and returns its bytes there.
    std::span<const std::byte> add(allocation_id id, std::size_t limit_bytes);
    /// Returns whether `bytes` seem to point at any allocation that was not met before.
    bool meet_targets(std::span<const std::byte> bytes);
    void store(std::size_t copy, bool synced);

    disk_file& disk_;
    journal_writer& writer_;
    const contents& source_;
    const std::uint64_t opened_position_;
    const std::size_t room_bytes_ = spare::max_record_bytes - (writer_.log().cipher() != nullptr ? seal_bytes : 0);
    std::uint64_t due_position_ = 0;
    std::uint64_t written_bytes_ = 0;

    std::array<spare, 2> stored_;  ///< At position 0 until written.
    spare draft_;
    std::vector<allocation_id> met_;
    std::size_t read_bytes_ = 0;  ///< By the last renewal.
};

}  // namespace tenure::detail
