#include "memory/segment.hpp"

#include <tenure/core/error.hpp>

namespace tenure::detail {

std::optional<bool> segment::matches(const segment& other) const noexcept {
    if (content_bytes() != other.content_bytes()) return false;
    if (content_checksum() && other.content_checksum()) return content_checksum() == other.content_checksum();
    return is_sealed == other.is_sealed && place.checksum == other.place.checksum ? std::optional(true) : std::nullopt;
}

bool segment::has_content_of(const segment& other) const {
    if (const std::optional<bool> told = matches(other)) return *told;
    try {
        std::string room, other_room;
        return read(room) == other.read(other_room);
    } catch (const error& failure) {
        if (failure.code() == errc::io) throw;
        return false;
    }
}

void refuse_large_value(std::string_view file_name) {
    throw error(errc::limit, file_name, "a value on disk would be past 4 GiB");
}

}  // namespace tenure::detail
