#pragma once

#include <utility>

#include "log/log_reader.hpp"

namespace tenure::detail {

/// What a log has for a reader who has been here before.
enum class news {
    none,
    commits,
    lost,  ///< It no longer goes on from where the reader stands, who must start again.
};

/// Is given the frames of new commits.
class commit_sink {
public:
    virtual void add(std::span<const std::byte> records, std::uint64_t extent_number) = 0;
    /// What was added so far is whole. What follows the last such call is not.
    virtual void end_commit() noexcept = 0;

protected:
    ~commit_sink() = default;
};

/// Goes on reading where a `log_reader` or a writer stopped. It pins nothing: each frame's checksum vouches for all
/// that came before it, so a writer that reuses the space can only break the chain.
class log_tail {
public:
    /// `disk` outlives it.
    log_tail(disk_file& disk, recovered_log log);

    /// It takes a few system calls, unless a commit is large.
    [[nodiscard]] news look();
    /// Moves to the newest commit. If it throws or says `lost`, it is of no more use.
    [[nodiscard]] news read(commit_sink& sink);
    /// For one who has the writer's lock and has read everything: makes `log()` what opening would have found.
    /// False if the log turns out to be lost.
    [[nodiscard]] bool ready_for_writer();

    [[nodiscard]] const recovered_log& log() const noexcept { return log_; }

private:
    /// A header's generation and synced position. The generation alone comes again if that header is lost.
    using claim = std::pair<std::uint64_t, std::uint64_t>;

    [[nodiscard]] claim newest_claim() const noexcept { return {fields().generation, fields().synced_position}; }
    [[nodiscard]] const header& fields() const noexcept { return log_.head->newest; }
    [[nodiscard]] std::uint64_t checksum_at(log_cursor from);
    [[nodiscard]] bool finds_commit();
    /// False if it stopped short of the log's end, since the writer is as fast.
    bool read_frames(commit_sink& sink);
    /// False if it is that of another log.
    [[nodiscard]] bool read_head();
    [[nodiscard]] bool is_still_there();
    [[nodiscard]] bool is_on_headers_branch();
    [[nodiscard]] bool is_chain_whole();
    [[nodiscard]] bool drop_cleaned_extents();

    disk_file& disk_;
    recovered_log log_;
    std::optional<claim> checked_;  ///< Under which the frames after `log_.synced` were last found whole.

    /// Stands after the frames of an unfinished commit, so that a torn tail is not read again at every look.
    std::optional<frame_reader> ahead_;
    std::uint64_t ahead_first_checksum_ = 0;
};

}  // namespace tenure::detail
