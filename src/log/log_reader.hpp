#pragma once

#include <optional>
#include <tenure/core/compiler.hpp>
#include <vector>

#include "log/frame.hpp"
#include "log/keyring.hpp"

namespace tenure::detail {

/// Tells a commit from whatever takes its place if the writer takes it back.
struct commit_mark {
    log_cursor start;
    std::uint64_t first_checksum = 0;
};

/// What a writer or a follower needs to know to go on with a log. As constructed, that of an empty file.
struct recovered_log {
    /// Null takes a file as it is: a new one is in the clear, and an encrypted one shows only what it has in the clear.
    std::shared_ptr<keyring> keys{};
    std::optional<found_header> head;
    std::vector<extent_start> extents;
    std::uint64_t oldest_extent = 0;  ///< The number of the first of them.
    log_cursor synced;
    log_cursor end;    ///< Of the last whole commit.
    commit_mark last;  ///< Of that commit, unless it is synced.
    std::uint64_t discarded_bytes = 0;
    /// Of the first frame after `end`, if its commit is whole but for a segment. Otherwise 0.
    std::uint64_t torn_checksum = 0;
    std::uint64_t file_bytes = 0;
};

/// Opening and salvage say this where the tag at the synced position is not the header's.
inline constexpr const char* diverged_log = "the log is not the one that the header was written for";

/// Throws `errc::io`, for an unsynced frame that could be read once but not a second time.
[[noreturn]] void report_change(const disk_file& disk);

/// Throws `errc::corrupt` if any two of the extents and `segments` overlap.
void require_separate_extents(std::string_view file_name, const recovered_log& log,
                              std::span<const segment_place> segments = {});
/// Whether each segment that a frame lists is in the file. Their effort is taken from `allowance_bytes`.
[[nodiscard]] bool segments_have_arrived(disk_file& disk, const frame& found, std::uint64_t& allowance_bytes);

/// A reader at the end of a commit, or at the start of the log for position 0.
frame_reader frames_from(disk_file& disk, const header& fields, log_cursor from);

/// Yields the frames of whole commits, oldest first. Throws `errc::corrupt` at a break before the synced position.
class TENURE_API log_reader {
public:
    /// Reads the header, and if `pinned` keeps a live writer from the log while it lives. `keys` is as in
    /// `recovered_log`.
    log_reader(disk_file& disk, bool pinned, std::shared_ptr<keyring> keys);
    /// Reads just what `fields` says is synced.
    log_reader(disk_file& disk, const header& fields);

    /// The next frame that holds records, opened, or false at the end.
    bool next(frame& found);
    /// That of the last frame, counted from the start of the log.
    [[nodiscard]] std::uint64_t extent_number() const noexcept { return log_.extents.size() - 1; }
    [[nodiscard]] const std::string& name() const noexcept { return disk_.name(); }
    /// Complete once `next` has returned false.
    [[nodiscard]] recovered_log& log() noexcept { return log_; }

private:
    void find_end();
    [[noreturn]] void report_break() const;

    disk_file& disk_;
    std::optional<log_pin> pin_;
    recovered_log log_;
    std::optional<frame_reader> frames_;
    std::uint64_t stop_position_ = 0;
    bool stop_is_end_ = false;
    bool at_commit_end_ = true;
};

}  // namespace tenure::detail
