#pragma once

#include "journal/change_set.hpp"
#include "log/log_writer.hpp"

namespace tenure::detail {

/// What one commit does to segments. It writes the new ones before the commit's frames, and changes the register only
/// in `finish`. Without that, their space is free again.
class segment_commit {
public:
    segment_commit(log_writer& log, segment_register& segments) noexcept : log_(log), segments_(segments) {}
    segment_commit(const segment_commit&) = delete;
    segment_commit& operator=(const segment_commit&) = delete;
    ~segment_commit();

    /// A segment of this file that loses its name, or has none, just gets the new one. Any other is copied.
    void add(const change_set& changes, const contents& source);
    /// Copies a named segment to where it starts within the bounds. Unless it `may_grow` the file, it returns whether
    /// there was room.
    bool move(allocation_id id, offset_bounds within, bool may_grow);
    /// Writes what it has gathered.
    void flush();

    /// In the order in which they were given.
    [[nodiscard]] std::span<const named_segment> named() const noexcept { return named_; }
    [[nodiscard]] std::span<const segment_place> written() const noexcept { return written_; }
    /// Of room in the file.
    [[nodiscard]] std::uint64_t added_bytes() const noexcept { return added_bytes_; }
    [[nodiscard]] std::uint64_t removed_bytes() const noexcept;

    /// Once the commit, which began at `start_position`, stands. Appends the copies to `placed`, which has room.
    void finish(std::uint64_t start_position, std::vector<named_segment>& placed) noexcept;

private:
    void unname(allocation_id id);
    [[nodiscard]] bool is_at_hand(const segment_ref& content);
    /// What a content takes in the file.
    [[nodiscard]] std::uint32_t stored_bytes(std::string_view content) const;
    /// `bytes` may be in `room_`.
    void write(allocation_id id, std::string_view bytes, std::uint64_t offset);

    log_writer& log_;
    segment_register& segments_;
    segment_space& space_ = log_.space().segments();
    std::vector<named_segment> named_;
    std::vector<allocation_id> unnamed_;
    std::vector<segment_place> written_;
    segment_register::departure_map departing_;
    std::set<std::uint64_t> returning_;  ///< By offset.
    std::uint64_t added_bytes_ = 0;
    std::string room_, gathered_;  ///< Neighbours go out in one write.
    std::uint64_t gathered_offset_ = 0;
};

}  // namespace tenure::detail
