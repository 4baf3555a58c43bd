// The locks of a `posix_file`. docs/format.md says what each byte means.
#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "io/posix/file.hpp"

namespace tenure::detail {
namespace {

constexpr std::uint64_t writer_byte = 0, first_pin_byte = 1;
constexpr std::uint64_t queue_end = std::uint64_t{1} << 62;
constexpr std::uint64_t turns_byte = queue_end - (std::uint64_t{1} << 40);
/// The system joins adjacent locks of one file, so a byte is left out on either side of `turns_byte`.
constexpr std::uint64_t pins_end = turns_byte - 1, queue_start = turns_byte + 2;
constexpr std::uint64_t first_mark_byte = queue_end, marks_end = std::numeric_limits<off_t>::max();

struct flock lock_request(short type, position_range bytes) {
    struct flock request {};
    request.l_type = type;
    request.l_whence = SEEK_SET;
    request.l_start = static_cast<off_t>(bytes.first);
    request.l_len = static_cast<off_t>(bytes.end - bytes.first);
    return request;
}

/// The range is not empty.
bool set_lock(int file, short type, position_range bytes) {
    auto request = lock_request(type, bytes);
    return ::fcntl(file, F_OFD_SETLK, &request) == 0;
}

/// The part within `bytes` of any one lock of another file. If the system does not say, all of them.
std::optional<position_range> find_lock(int file, position_range bytes) {
    if (bytes.first >= bytes.end) return std::nullopt;
    auto found = lock_request(F_WRLCK, bytes);
    if (::fcntl(file, F_OFD_GETLK, &found) != 0) return bytes;
    if (found.l_type == F_UNLCK) return std::nullopt;
    const auto first = static_cast<std::uint64_t>(found.l_start), count = static_cast<std::uint64_t>(found.l_len);
    return position_range{std::max(first, bytes.first), count == 0 ? bytes.end : std::min(first + count, bytes.end)};
}

}  // namespace

position_range posix_file::bytes_for(sign kind, position_range numbers) noexcept {
    constexpr position_range regions[] = {{writer_byte, writer_byte + 1},
                                          {turns_byte, turns_byte + 1},
                                          {queue_start, queue_end},
                                          {first_pin_byte, pins_end},
                                          {first_mark_byte, marks_end}};
    return part_of(regions[static_cast<int>(kind)], numbers);
}

bool posix_file::try_lock(bool takes_turns) {
    if (takes_turns) show(sign::takes_turns, 0, true);
    if (set_lock(file_.number(), F_WRLCK, bytes_for(sign::writer, all_numbers))) return true;
    const int failure = errno;
    unlock();
    if (failure != EAGAIN && failure != EACCES) fail("lock", failure);
    return false;
}

void posix_file::unlock() noexcept {
    set_lock(file_.number(), F_UNLCK, bytes_for(sign::writer, all_numbers));
    set_lock(file_.number(), F_UNLCK, bytes_for(sign::takes_turns, all_numbers));
}

void posix_file::drop_locks() noexcept { set_lock(file_.number(), F_UNLCK, {writer_byte, marks_end}); }

void posix_file::show(sign kind, std::uint64_t number, bool is_shown) {
    const std::uint64_t byte = byte_in(bytes_for(kind, all_numbers), number);
    if (!set_lock(file_.number(), is_shown ? F_RDLCK : F_UNLCK, {byte, byte + 1})) fail("lock", errno);
}

// A pin covers all that follows its position.
void posix_file::show_pin(std::uint64_t position) {
    const std::uint64_t start = position == no_pin ? pins_end : byte_in(bytes_for(sign::pin, all_numbers), position);
    if ((start < pins_end && !set_lock(file_.number(), F_RDLCK, {start, pins_end})) ||
        (start > first_pin_byte && !set_lock(file_.number(), F_UNLCK, {first_pin_byte, start}))) {
        fail("lock", errno);
    }
}

bool posix_file::is_shown(sign kind, position_range within) noexcept {
    return find_lock(file_.number(), bytes_for(kind, within)).has_value();
}

std::optional<position_range> posix_file::lowest_shown(sign kind, position_range within) noexcept {
    const std::uint64_t zero = bytes_for(kind, all_numbers).first;
    std::optional<position_range> lowest;
    // The system names any one lock in the way, so ask again below it until none is left.
    for (position_range bytes = bytes_for(kind, within); const auto found = find_lock(file_.number(), bytes);) {
        lowest = {found->first - zero, found->end - zero};
        bytes.end = found->first;
    }
    return lowest;
}

}  // namespace tenure::detail
