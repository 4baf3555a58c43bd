#include "log/segment_sources.hpp"

#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "core/text_bytes.hpp"
#include "log/checksum.hpp"
#include "log/seals.hpp"

namespace tenure::detail {
namespace {

/// A larger size is believed only if the file's length bears it out.
constexpr std::uint32_t credible_segment_bytes = 1 << 20;

class memory_segment final : public segment_source {
public:
    explicit memory_segment(std::string bytes) noexcept : bytes_(std::move(bytes)) {}
    std::string_view read(const segment_place& /*place*/, std::string& /*room*/) const override { return bytes_; }

private:
    std::string bytes_;
};

}  // namespace

segment_ref segment_in_memory(std::string bytes) {
    if (bytes.size() > max_allocation_bytes) refuse_large_value();
    const segment_place place{0, xxh3(bytes_in(bytes)), static_cast<std::uint32_t>(bytes.size())};
    return std::make_shared<const segment>(segment{place, std::make_shared<const memory_segment>(std::move(bytes))});
}

bool read_segment(disk_file& disk, const segment_place& place, std::string& room) {
    if (place.offset >= max_position || (place.size_bytes > credible_segment_bytes && place.size_bytes > disk.size())) {
        room.clear();
        return false;
    }
    room.resize(place.size_bytes);
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(room));
    const std::size_t count = disk.read(place.offset, bytes);
    std::ranges::fill(bytes.subspan(count), std::byte{0});
    return count == bytes.size() && xxh3(bytes) == place.checksum;
}

std::string segment_problem(const segment_place& place, std::string_view problem) {
    return formatted("the segment of {} bytes at offset {} {}", place.size_bytes, place.offset, problem);
}

std::string_view file_segments::read(const segment_place& place, std::string& room) const {
    if (process_.inherited()) throw error(errc::closed, name_, "the file belongs to the parent of this process");
    const entered using_disk(reading_);
    if (!disk_) throw error(errc::closed, name_, "the file is closed, and this value was left on its disk");
    if (!read_segment(*disk_, place, room)) throw error(errc::corrupt, name_, segment_problem(place));
    if (!cipher_) return room;
    if (!open_part(*cipher_, sealed_part::segment, place.offset, std::as_writable_bytes(std::span(room))))
        throw error(errc::corrupt, name_, segment_problem(place, "was altered or moved by someone without the key"));
    room.resize(room.size() - seal_bytes);
    return room;
}

void file_segments::use_cipher(const std::shared_ptr<const file_cipher>& cipher) noexcept {
    if (cipher == cipher_) return;
    const shut changing(reading_);
    cipher_ = cipher;
}

segment_ref file_segments::at(const segment_place& place, std::optional<std::uint64_t> content_checksum) const {
    return std::make_shared<const segment>(segment{place, shared_from_this(), cipher_ != nullptr, content_checksum});
}

void file_segments::close() noexcept {
    if (process_.inherited()) return;
    const shut closing(reading_);
    disk_.reset();
    cipher_.reset();
}

}  // namespace tenure::detail
