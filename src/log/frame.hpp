#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tenure/core/compiler.hpp>
#include <vector>

#include "io/disk.hpp"
#include "log/seals.hpp"
#include "memory/segment.hpp"

/// A frame is a head (its kind, and its payload's length), the payload and a checksum.
namespace tenure::detail {

enum class frame_kind : std::uint8_t {
    extent = 1,    ///< Opens an extent: the file's salt, the extent's position, its predecessor's last checksum.
    link = 2,      ///< Ends an extent: the offset of the next.
    salt = 3,      ///< A random number, which sets this run of frames apart from any that stood here before.
    part = 4,      ///< Records of a commit that goes on.
    commit = 5,    ///< The last records of a commit.
    segments = 6,  ///< The places of segments that were written for the commit that follows.
};

inline constexpr std::size_t frame_head_bytes = 4;
inline constexpr std::size_t frame_checksum_bytes = 8;
inline constexpr std::size_t frame_overhead_bytes = frame_head_bytes + frame_checksum_bytes;
inline constexpr std::size_t max_payload_bytes = 64 << 10;
/// With the zeros that follow it.
inline constexpr std::size_t max_staged_frame_bytes = max_payload_bytes + frame_overhead_bytes + frame_head_bytes;
/// That of an encrypted file ends with the tag before it.
constexpr std::size_t extent_payload_bytes(bool is_encrypted) noexcept {
    return 24 + (is_encrypted ? sizeof(seal_tag) : 0);
}
inline constexpr std::size_t link_payload_bytes = 8;
inline constexpr std::size_t salt_frame_bytes = frame_overhead_bytes + 8;
/// What an extent keeps free after a commit: room for the salt that must be a later run's very first frame, for a
/// link, and for the zeros that follow every frame.
inline constexpr std::size_t extent_closing_bytes =
    salt_frame_bytes + frame_overhead_bytes + link_payload_bytes + frame_head_bytes;

/// The place between two frames.
struct log_cursor {
    std::uint64_t offset = first_extent_offset;
    std::uint64_t position = 0;
    std::uint64_t checksum = 0;  ///< Of the frame before.
    seal_tag tag{};              ///< Of the last sealed frame.

    [[nodiscard]] commit_end as_commit_end() const noexcept { return {position, tag}; }
    /// The checksum of a frame that stands here, from its head and payload.
    [[nodiscard]] std::uint64_t checksum_of(std::span<const std::byte> covered, std::uint64_t salt) const noexcept;
    /// Gives the payload at `frame + frame_head_bytes` its head and checksum, and moves past the frame.
    void finish(std::byte* frame, frame_kind kind, std::size_t payload_bytes, std::uint64_t salt) noexcept;
};

/// Whether the file still has the checksum of the frame before this place.
[[nodiscard]] TENURE_API bool is_checksum_before(disk_file& disk, const log_cursor& at);

struct frame {
    frame_kind kind{};
    std::uint64_t offset = 0;
    std::span<const std::byte> bytes;  ///< All of it. Valid until the next frame is read.
    std::uint64_t position = 0;
    seal_tag tag_before{};
    std::span<const std::byte> records{};  ///< Once `frame_reader::open` has found them. They last as `bytes` do.

    [[nodiscard]] bool has_records() const noexcept { return kind == frame_kind::part || kind == frame_kind::commit; }
    /// Of an `extent` frame.
    [[nodiscard]] extent_start start() const noexcept { return {offset, position, tag_before}; }
    [[nodiscard]] std::span<const std::byte> payload() const noexcept {
        return bytes.subspan(frame_head_bytes, bytes.size() - frame_overhead_bytes);
    }
    /// Whether `test(place)` holds for each segment that it lists, if it lists any.
    template <class Test>
    [[nodiscard]] bool all_segments(Test test) const {
        for (auto rest = payload(); kind == frame_kind::segments && !rest.empty();) {
            if (!test(segment_place::decoded(rest.data()))) return false;
            rest = rest.subspan(segment_place::stride);
        }
        return true;
    }
};

/// Follows the chain of frames from extent to extent, through a buffer.
class TENURE_API frame_reader {
public:
    /// At the first frame of an extent, whose predecessor is not checked.
    frame_reader(disk_file& disk, const header& fields, extent_start start);
    frame_reader(disk_file& disk, const header& fields, log_cursor within_extent);

    /// False, without moving, where the chain breaks.
    bool next(frame& found);
    /// Finds the records of the frame that was read last. In an encrypted file without its cipher, those are just the
    /// ones in the clear. Throws `errc::corrupt` if it was altered.
    void open(frame& found) {
        if (!try_open(found)) refuse_altered(found);
    }
    [[nodiscard]] bool try_open(frame& found) {
        found.records = found.payload();
        return !is_encrypted_ || open_sealed(found);
    }
    [[nodiscard]] const log_cursor& cursor() const noexcept { return cursor_; }
    void move_to(log_cursor within_extent) noexcept;

    /// Up to `bytes` of the file, at most a frame's worth; fewer at its end.
    std::span<const std::byte> peek(std::uint64_t offset, std::size_t bytes);
    /// The size that the head at the cursor claims, as far as the file bears it out. Zero after the log's last frame.
    std::size_t claimed_bytes();
    /// Has it find these bytes at this offset, whatever the file has there, until it reads anywhere else.
    void take_as_read(std::uint64_t offset, std::span<const std::byte> bytes) {
        buffer_.assign(bytes.begin(), bytes.end());
        buffer_offset_ = offset;
        buffered_bytes_ = bytes.size();
    }
    /// Makes it see what a live writer has appended since.
    void drop_buffer() noexcept {
        buffered_bytes_ = 0;
        buffer_.clear();
    }

private:
    enum class expecting { first_extent, linked_extent, other_frame };

    [[nodiscard]] bool fits_here(const frame& found) const noexcept;
    [[nodiscard]] bool open_sealed(frame& found);
    [[noreturn]] void refuse_altered(const frame& found) const;

    disk_file& disk_;
    std::uint64_t salt_;
    std::uint32_t alignment_bytes_;
    bool is_encrypted_;
    std::shared_ptr<const file_cipher> cipher_;
    log_cursor cursor_;
    expecting expecting_;

    std::vector<std::byte> buffer_, opened_;
    std::uint64_t buffer_offset_ = 0;
    std::size_t buffered_bytes_ = 0;
};

}  // namespace tenure::detail
