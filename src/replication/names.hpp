#pragma once

#include <compare>
#include <tenure/replication/store.hpp>

/// What a store's objects are called. See docs/format-store.md.
namespace tenure::replication {

inline constexpr const char* chunk_folder = "log/";
inline constexpr const char* pack_folder = "segments/";

[[nodiscard]] time_point now() noexcept;

/// Of a generation or a pack. Its text sorts as it does.
struct dated_id {
    time_point time{};
    std::uint64_t random = 0;
    friend auto operator<=>(const dated_id&, const dated_id&) = default;

    [[nodiscard]] static dated_id make(time_point time);
    [[nodiscard]] static std::optional<dated_id> parse(std::string_view text);
    [[nodiscard]] std::string text() const;
};

/// A chunk's number in its generation, and its place in the chain of checksums.
struct chunk_id {
    std::uint64_t number = 0;
    std::uint64_t position = 0;  ///< Of its first frame.
    std::uint64_t checksum = 0;  ///< Of the frame before, or 0 in the first chunk.
    friend auto operator<=>(const chunk_id&, const chunk_id&) = default;
};

[[nodiscard]] std::string pack_name(const dated_id& pack);
[[nodiscard]] std::string chunk_name(const dated_id& generation, const chunk_id& chunk);
/// Nothing for any other name.
[[nodiscard]] std::optional<dated_id> parse_pack_name(std::string_view name);
[[nodiscard]] std::optional<std::pair<dated_id, chunk_id>> parse_chunk_name(std::string_view name);

}  // namespace tenure::replication
