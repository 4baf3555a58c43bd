#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "journal/batch.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// Keeps up with the log that a path leads to, while others write it. Any thread may call `has_moved`, `is_replaced`,
/// `disk` and `close`; the rest is for one at a time.
///
///                       read says `lost`, or `lose_track`
///          following  ----------------------------------->  lost
///           |     ^    <-----------------------------------   ^
///  hand_over|     |take_back            reload                |lose_track
///           v     |                                           |
///           writing  -----------------------------------------+
class follower {
public:
    /// It is lost until the first `reload`. With a mode for writing, it keeps what a writer needs.
    follower(file_system& files, const std::filesystem::path& path, open_mode mode, std::filesystem::perms permissions,
             std::shared_ptr<keyring> keys);

    /// The file that it follows now. Throws `errc::closed`.
    [[nodiscard]] std::shared_ptr<disk_file> disk() const;
    void close() noexcept;

    /// Whether the path is known to lead to another file. One that was only renamed or deleted is followed further.
    [[nodiscard]] bool is_replaced() const noexcept;
    /// Whether `read` would say anything but `none`.
    [[nodiscard]] bool has_moved();
    /// Moves past the commits that are new, and gathers them.
    [[nodiscard]] news read(batch& commits);
    /// Starts again with the newest state of the file that the path leads to. Returns its log.
    recovered_log reload(image& state);
    /// Tells the log that was loaded last from any other but a copy of it. 0 for an empty file.
    [[nodiscard]] std::uint64_t salt() const noexcept { return salt_; }
    /// Of the state that it has read.
    [[nodiscard]] const std::shared_ptr<segment_register>& segments() const noexcept { return segments_; }
    /// Once the values have followed: lets writers reuse the segments that nothing holds any more.
    void release_segments() noexcept;
    /// What was read could not be used.
    void lose_track() noexcept;

    struct handover {
        recovered_log log;
        piece_table pieces;
    };
    /// For one who has the writer's lock and has read everything. Nothing if it turns out to be lost.
    [[nodiscard]] std::optional<handover> hand_over();
    void take_back(handover written);

private:
    void require_open() const;
    [[nodiscard]] bool names_another() const;
    [[nodiscard]] bool drop_cleaned_extents();
    [[nodiscard]] news read_commits(batch& commits);
    [[nodiscard]] bool may_write() const noexcept { return mode_ != open_mode::read; }

    file_system& files_;
    const open_mode mode_;
    std::shared_ptr<keyring> keys_;
    std::filesystem::path path_;  ///< Absolute, since the working folder may change.

    mutable std::mutex mutex_;
    std::string name_;
    std::shared_ptr<disk_file> disk_;
    file_identity named_;           ///< What the path led to.
    std::optional<log_tail> tail_;  ///< While following.
    bool is_writing_ = false;
    piece_table pieces_;
    std::shared_ptr<segment_register> segments_;
    std::vector<std::shared_ptr<segment_register>> replaced_;  ///< Of earlier files, while values are left there.
    std::uint64_t salt_ = 0;
};

}  // namespace tenure::detail
