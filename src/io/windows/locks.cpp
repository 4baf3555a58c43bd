// The locks of a `windows_file`. docs/format.md says what each byte means.
//
// Windows keeps everybody from writing a locked byte, so all of these lie past any file's end. It cannot be asked who
// has a lock, so a file *probes*: it tries to lock the bytes in question, and at once unlocks them.
#include <tenure/core/error.hpp>

#include "io/windows/file.hpp"

namespace tenure::detail {
namespace {

/// It decides who writes, and is never probed, since a probe would make a writer's attempt fail.
constexpr std::uint64_t decisive_byte = std::uint64_t{1} << 62;
constexpr std::uint64_t writer_byte = decisive_byte + 1, turns_byte = decisive_byte + 2,
                        queue_start = decisive_byte + 3;
constexpr std::uint64_t region_bytes = std::uint64_t{1} << 60;
constexpr std::uint64_t first_pin_byte = decisive_byte + region_bytes, first_mark_byte = first_pin_byte + region_bytes;
constexpr std::uint64_t unused_byte = first_mark_byte + region_bytes;

constexpr DWORD shared_lock = 0, exclusive_lock = LOCKFILE_EXCLUSIVE_LOCK;

DWORD try_lock_bytes(HANDLE file, position_range bytes, DWORD flags) noexcept {
    OVERLAPPED start = at_offset(bytes.first);
    const std::uint64_t count = bytes.end - bytes.first;
    const BOOL locked =
        LockFileEx(file, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, low_half(count), high_half(count), &start);
    return locked ? 0 : GetLastError();
}

/// Just the range of one lock.
void unlock_bytes(HANDLE file, position_range bytes) noexcept {
    OVERLAPPED start = at_offset(bytes.first);
    UnlockFileEx(file, 0, low_half(bytes.end - bytes.first), high_half(bytes.end - bytes.first), &start);
}

/// The probe.
bool is_taken(HANDLE file, position_range bytes, DWORD flags) noexcept {
    if (try_lock_bytes(file, bytes, flags) != 0) return true;
    unlock_bytes(file, bytes);
    return false;
}

constexpr position_range only(std::uint64_t byte) noexcept { return {byte, byte + 1}; }

}  // namespace

position_range windows_file::region_of(sign kind) noexcept {
    constexpr position_range regions[] = {only(writer_byte),
                                          only(turns_byte),
                                          {queue_start, first_pin_byte},
                                          {first_pin_byte, first_mark_byte},
                                          {first_mark_byte, first_mark_byte + region_bytes}};
    return regions[static_cast<int>(kind)];
}

/// Only a probe can be in the way, and that lasts a moment unless its process is suspended.
void windows_file::insist_on(std::uint64_t byte, DWORD flags) {
    using clock = std::chrono::steady_clock;
    const auto asked = clock::now();
    for (DWORD failure = 0; (failure = try_lock_bytes(file_.get(), only(byte), flags)) != 0;) {
        if (failure != ERROR_LOCK_VIOLATION) fail("lock", failure);
        const auto waited = clock::now() - asked;
        if (waited > std::chrono::seconds(10))
            throw error(errc::locked, name(), "another program stands still while it looks at the file's locks");
        Sleep(waited < std::chrono::milliseconds(1) ? 0 : 1);
    }
}

// A probe also meets the file's own locks. So the writer, who alone looks for pins and marks, does not lock its own.
void windows_file::hold(std::uint64_t byte) {
    const auto [added, is_new] = held_.insert(byte);
    try {
        if (is_new && (!is_writer_ || byte < first_pin_byte)) insist_on(byte, shared_lock);
    } catch (...) {
        held_.erase(added);
        throw;
    }
}

void windows_file::let_go(std::uint64_t byte) noexcept {
    if (held_.erase(byte) != 0 && (!is_writer_ || byte < first_pin_byte)) unlock_bytes(file_.get(), only(byte));
}

bool windows_file::try_lock(bool takes_turns) {
    const std::lock_guard lock(locking_);
    if (is_writer_) return true;
    if (const DWORD failure = try_lock_bytes(file_.get(), only(decisive_byte), exclusive_lock)) {
        if (failure != ERROR_LOCK_VIOLATION) fail("lock", failure);
        return false;
    }
    try {
        if (takes_turns) insist_on(turns_byte, exclusive_lock);
        insist_on(writer_byte, exclusive_lock);
    } catch (...) {
        for (const std::uint64_t byte : {turns_byte, decisive_byte}) unlock_bytes(file_.get(), only(byte));
        throw;
    }
    is_writer_ = true;
    takes_turns_ = takes_turns;
    for (auto own = held_.lower_bound(first_pin_byte); own != held_.end(); ++own) unlock_bytes(file_.get(), only(*own));
    return true;
}

void windows_file::unlock() noexcept {
    stop_writing();
    const std::lock_guard lock(locking_);
    if (!std::exchange(is_writer_, false)) return;
    // Before the next writer can look for them. Until then nobody probes here.
    for (auto own = held_.lower_bound(first_pin_byte); own != held_.end(); ++own)
        try_lock_bytes(file_.get(), only(*own), shared_lock);
    unlock_bytes(file_.get(), only(writer_byte));
    if (takes_turns_) unlock_bytes(file_.get(), only(turns_byte));
    unlock_bytes(file_.get(), only(decisive_byte));
}

void windows_file::show(sign kind, std::uint64_t number, bool is_shown) {
    const std::lock_guard lock(locking_);
    const std::uint64_t byte = byte_in(region_of(kind), number);
    is_shown ? hold(byte) : let_go(byte);
}

// The new one first, so that a search upwards finds one of the two.
void windows_file::show_pin(std::uint64_t position) {
    const std::lock_guard lock(locking_);
    std::optional<std::uint64_t> byte;
    if (position != no_pin) hold(byte.emplace(byte_in(region_of(sign::pin), position)));
    if (pin_byte_ && pin_byte_ != byte) let_go(*pin_byte_);
    pin_byte_ = byte;
}

bool windows_file::is_locked(sign kind, position_range bytes) noexcept {
    // The writer's two are exclusive, so that probes for them can be shared, and do not take each other for a writer.
    const bool is_writers = kind == sign::writer || kind == sign::takes_turns;
    if (bytes.first >= bytes.end || (is_writers && is_writer_)) return false;
    return is_taken(file_.get(), bytes, is_writers ? shared_lock : exclusive_lock);
}

bool windows_file::is_shown(sign kind, position_range within) noexcept {
    const std::lock_guard lock(locking_);
    return is_locked(kind, part_of(region_of(kind), within));
}

/// The first that is locked, unless locks move meanwhile: then any of them, or `bytes.end`.
std::uint64_t windows_file::bisect(sign kind, position_range bytes) noexcept {
    if (!is_locked(kind, bytes)) return bytes.end;
    while (bytes.end - bytes.first > 1) {
        const std::uint64_t middle = bytes.first + (bytes.end - bytes.first) / 2;
        (is_locked(kind, {bytes.first, middle}) ? bytes.end : bytes.first) = middle;
    }
    return bytes.first;
}

std::optional<position_range> windows_file::lowest_shown(sign kind, position_range within) noexcept {
    const std::lock_guard lock(locking_);
    const position_range region = region_of(kind), asked = part_of(region, within);
    if (asked.first >= asked.end) return std::nullopt;
    const position_range all{asked.first - region.first, asked.end - region.first};
    // Another could not see the writer's own pins and marks, and its probes would get in the way of `unlock`.
    if (kind != sign::waiter && !is_writer_) return all;
    if (!is_locked(kind, asked)) return std::nullopt;
    // If even a byte that nobody uses seems locked, the system does not say.
    if (is_taken(file_.get(), only(unused_byte), shared_lock)) return all;

    // A search can miss a lock that moves. The answer stands once one probe finds all below it free.
    std::uint64_t lowest = asked.end;
    for (std::uint64_t found = 0; (found = bisect(kind, {asked.first, lowest})) != lowest;) lowest = found;
    // A search for what has gone ends at the very last byte.
    if (lowest == asked.end || (lowest == asked.end - 1 && !is_locked(kind, asked))) return std::nullopt;
    return only(lowest - region.first);
}

}  // namespace tenure::detail
