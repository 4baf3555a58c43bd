#include "io/disk.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <tenure/core/error.hpp>

namespace tenure::detail {

std::size_t disk_file::read(std::uint64_t offset, std::span<std::byte> out) {
    std::size_t done = 0;
    while (done < out.size()) {
        const std::size_t more = read_some(offset + done, out.subspan(done));
        if (more == 0) break;
        done += more;
    }
    return done;
}

void disk_file::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size();) done += write_some(offset + done, bytes.subspan(done));
}

std::uint64_t disk_file::lowest_pin() noexcept {
    const std::uint64_t others = lowest_pin_of_others();
    const std::lock_guard lock(pinning_);
    return pins_.empty() ? others : std::min(others, *pins_.begin());
}

log_pin::log_pin(disk_file& disk, std::uint64_t position) : disk_(disk) {
    const std::lock_guard lock(disk.pinning_);
    own_ = disk.pins_.insert(position);
    try {
        disk.show_pin(*disk.pins_.begin());
    } catch (...) {
        disk.pins_.erase(own_);
        throw;
    }
}

void log_pin::move_to(std::uint64_t position) noexcept {
    const std::lock_guard lock(disk_.pinning_);
    auto moved = disk_.pins_.extract(own_);
    moved.value() = position;
    if (position != disk_file::no_pin) own_ = disk_.pins_.insert(std::move(moved));
    try {
        disk_.show_pin(disk_.pins_.empty() ? disk_file::no_pin : *disk_.pins_.begin());
    } catch (const std::exception&) {
        // A pin that stays too low only costs the writer space, until the next one or until the file is closed.
    }
}

std::unique_ptr<disk_file> file_system::open(const std::filesystem::path& path, open_mode mode,
                                             std::filesystem::perms permissions, const lock_terms& terms) {
    // A backup may replace the file between the opening and the locking. Some file systems never give the two the
    // same number, hence the limit.
    for (int attempts_left = 7;; --attempts_left) {
        std::unique_ptr<disk_file> file = open_unlocked(path, mode, permissions);
        if (mode == open_mode::read) return file;
        file->lock(terms);
        const std::optional<file_identity> named = find(path);
        if (attempts_left == 0 || (named && named->is_same_file(file->identity()))) return file;
    }
}

std::uint64_t system_file_system::random() {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
}

// The system would cut the path at a NUL, and so take it for another file's.
std::string system_file_system::checked_name(const std::filesystem::path& path) {
    if (path.empty()) throw error(errc::io, "", "the path is empty", ENOENT);
    std::string name = path_text(path);
    if (const std::size_t end = name.find('\0'); end != std::string::npos) {
        throw error(errc::io, name.substr(0, end) + "\\0...", "a path cannot contain a NUL character");
    }
    return name;
}

bool means_full_disk(int number) noexcept {
#ifdef EDQUOT
    if (number == EDQUOT) return true;
#endif
    return number == ENOSPC || number == EFBIG;
}

std::string path_text(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

}  // namespace tenure::detail
