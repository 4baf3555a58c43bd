#pragma once

#include <exception>
#include <vector>

#include "log/frame.hpp"
#include "replication/names.hpp"

/// The bytes of a store's objects. See docs/format-store.md.
namespace tenure::replication {

/// Before compression, a chunk has little more than this, and so has a pack of more than one segment.
inline constexpr std::size_t object_bytes = 8 << 20;

/// Some bytes are not what was written.
struct malformed_object : std::exception {};

/// Any object: a *head* that can be read alone, and a compressed *body*. Their checksums hold only under its name.
namespace envelope {

[[nodiscard]] std::string make(std::string_view name, std::string_view head, std::string_view body);
/// How much of an object that starts so the head takes.
[[nodiscard]] std::uint64_t head_end(std::string_view start);
/// Throws `errc::newer_format` too.
[[nodiscard]] std::string_view head(std::string_view name, std::string_view object);
[[nodiscard]] std::string body(std::string_view name, std::string_view object);

}  // namespace envelope

/// What the last chunk of a shipment says of the state that it completes.
struct state_head {
    time_point time{};
    std::filesystem::perms permissions{};
    detail::header fields{};
    /// They have the segments that the shipment's records name, or if it `lists_all` every one in use.
    std::vector<dated_id> packs{};
    bool lists_all = false;
};

struct chunk_head {
    detail::log_cursor end{};
    std::optional<state_head> state{};

    [[nodiscard]] std::string encode() const;
    [[nodiscard]] static chunk_head decode(std::string_view bytes);
};

/// Frames that follow each other in one extent.
struct frame_run {
    std::uint64_t offset = 0;
    std::uint64_t position = 0;
    std::span<const std::byte> bytes;
};

/// The body of a chunk.
class run_list {
public:
    void add(const detail::frame& found);
    [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
    void clear() noexcept { bytes_.clear(); }

    /// They point into `body`.
    [[nodiscard]] static std::vector<frame_run> decode(std::string_view body);

private:
    std::string bytes_;
    std::size_t run_start_ = 0;  ///< Of the last one's frames.
};

/// The head of a pack: the places of the segments that its body has, in that order.
[[nodiscard]] std::string encode_places(std::span<const detail::segment_place> places);
[[nodiscard]] std::vector<detail::segment_place> decode_places(std::string_view head);

}  // namespace tenure::replication
