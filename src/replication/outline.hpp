#pragma once

#include <functional>
#include <map>
#include <set>

#include "log/log_reader.hpp"

namespace tenure::replication {

struct by_place {
    bool operator()(const detail::segment_place& one, const detail::segment_place& other) const noexcept {
        return std::tie(one.offset, one.checksum, one.size_bytes) <
               std::tie(other.offset, other.checksum, other.size_bytes);
    }
};
using place_set = std::set<detail::segment_place, by_place>;

/// Which parts of a file are in use, as the frames of its log tell without a key.
class outline {
public:
    /// What some frames did to segments.
    struct changes {
        place_set named;     ///< By their records, and still so at their end. Cleaning names old ones again.
        place_set departed;  ///< In use before, and not at their end.
    };

    /// Reads all that `fields` says is synced, and shows `visit` where each frame ends. Throws `errc::corrupt`.
    outline(detail::disk_file& disk, const detail::header& fields,
            const std::function<void(const detail::log_cursor&)>& visit = nullptr);

    /// Takes the next frame from the reader. Nothing where the chain breaks.
    [[nodiscard]] std::optional<detail::frame> read(detail::frame_reader& frames, bool has_segments);
    /// Those since the last call.
    changes take_changes();
    /// Once it has read up to the synced position of this header.
    void move_to(const detail::header& fields);

    [[nodiscard]] const detail::header& fields() const noexcept { return fields_; }
    [[nodiscard]] const detail::log_cursor& end() const noexcept { return end_; }
    /// Whether any of these bytes is one of the log's frames, as of `fields`.
    [[nodiscard]] bool has_frames_in(std::uint64_t offset, std::uint64_t bytes) const noexcept;
    [[nodiscard]] std::uint64_t log_bytes() const noexcept { return fields_.synced_position - fields_.start.position; }
    [[nodiscard]] std::uint64_t segment_bytes() const noexcept { return segment_bytes_; }
    /// Of the segments that records have let go of, since it was made or last told to `forget_dead`.
    [[nodiscard]] std::uint64_t dead_bytes() const noexcept { return dead_bytes_; }
    void forget_dead() noexcept { dead_bytes_ = 0; }
    [[nodiscard]] place_set segments() const;

private:
    detail::header fields_;
    detail::log_cursor end_;
    std::vector<detail::extent_start> extents_;
    detail::by_segment_id<detail::segment_place> places_;
    std::map<detail::allocation_id, detail::segment_place>
        places_before_;  ///< Of the ids that have had a record since.
    std::uint64_t segment_bytes_ = 0, dead_bytes_ = 0;
};

}  // namespace tenure::replication
