// The locks of a `posix_file`. docs/format.md says what each byte means.
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <tenure/core/error.hpp>
#include <thread>

#include "io/posix_file.hpp"

namespace tenure::detail {
namespace {

using namespace std::chrono_literals;

constexpr off_t writer_byte = 0;
constexpr off_t first_pin_byte = 1;
constexpr off_t queue_end = off_t{1} << 62;
constexpr off_t turns_byte = queue_end - (off_t{1} << 40);
constexpr off_t queue_start = turns_byte + 2;
/// The system joins adjacent locks of one file, so a byte is left out on either side of `turns_byte`.
constexpr off_t pins_end = turns_byte - 1;
constexpr off_t first_mark_byte = queue_end, marks_end = std::numeric_limits<off_t>::max();

constexpr std::chrono::nanoseconds shortest_pause = 100us, longest_pause = 2ms;
/// A waiter that lets the lock lie free for so long has been stopped, and is passed over.
constexpr std::chrono::nanoseconds patience_with_others = 20ms;

struct flock byte_range(short type, off_t start, off_t length) {
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = start;
    range.l_len = length;
    return range;
}

/// From `start` to before `end`, which lies beyond it.
bool set_lock(int file, short type, off_t start, off_t end) {
    auto range = byte_range(type, start, end - start);
    return ::fcntl(file, F_OFD_SETLK, &range) == 0;
}

/// Any one lock of another file that reaches into the range. If the system does not say, one on everything.
std::optional<struct flock> find_lock(int file, off_t start, off_t end) {
    if (start >= end) return std::nullopt;
    auto range = byte_range(F_WRLCK, start, end - start);
    if (::fcntl(file, F_OFD_GETLK, &range) != 0) return byte_range(F_WRLCK, 0, 0);
    return range.l_type == F_UNLCK ? std::nullopt : std::optional(range);
}

/// A place among those who wait for the writer's lock: a lock on the byte after all of theirs.
class place_in_queue {
public:
    explicit place_in_queue(int file) : file_(file) {
        while (const auto other = find_lock(file, byte_, queue_end - 1)) {
            if (other->l_start < byte_) break;
            byte_ = other->l_start + 1;
        }
        set_lock(file, F_RDLCK, byte_, byte_ + 1);
    }
    place_in_queue(const place_in_queue&) = delete;
    place_in_queue& operator=(const place_in_queue&) = delete;
    ~place_in_queue() { set_lock(file_, F_UNLCK, byte_, byte_ + 1); }

    [[nodiscard]] bool is_first() const { return !find_lock(file_, queue_start, byte_); }

private:
    int file_;
    off_t byte_ = queue_start;
};

}  // namespace

// The mark comes before the lock and goes after it, so a lock without one is never that of a writer that takes turns.
bool posix_file::try_lock(bool takes_turns) {
    if (takes_turns && !set_lock(file_.number(), F_RDLCK, turns_byte, turns_byte + 1)) fail("lock", errno);
    if (set_lock(file_.number(), F_WRLCK, writer_byte, writer_byte + 1)) return true;
    const int failure = errno;
    unlock();
    if (failure != EAGAIN && failure != EACCES) fail("lock", failure);
    return false;
}

// The system's own wait has no time limit and no order, so this polls.
void posix_file::lock(const lock_terms& terms) {
    using clock = std::chrono::steady_clock;
    const auto asked = clock::now();
    if ((asked >= terms.deadline || !is_lock_wanted()) && try_lock(terms.takes_turns)) return;
    if (asked < terms.deadline) {
        const place_in_queue own(file_.number());
        for (auto now = asked, last_held = asked;; now = clock::now()) {
            if (find_lock(file_.number(), writer_byte, writer_byte + 1)) {
                last_held = now;
            } else if (own.is_first() || now - last_held >= patience_with_others || now >= terms.deadline) {
                if (try_lock(terms.takes_turns)) return;
            }
            if (now >= terms.deadline) break;
            std::this_thread::sleep_for(std::clamp((now - asked) / 32, shortest_pause, longest_pause));
        }
    }
    std::string cause = "the file is already open for writing";
    if (asked < terms.deadline) {
        cause += ", and stayed so for all of lock_timeout";
    } else if (other_writer() == writer_kind::takes_turns) {
        cause += ", by a program that takes turns; open it with take_turns, or with a lock_timeout";
    }
    throw error(errc::locked, name(), cause);
}

void posix_file::unlock() noexcept {
    set_lock(file_.number(), F_UNLCK, writer_byte, writer_byte + 1);
    set_lock(file_.number(), F_UNLCK, turns_byte, turns_byte + 1);
}

void posix_file::drop_locks() noexcept { set_lock(file_.number(), F_UNLCK, writer_byte, marks_end); }

bool posix_file::is_lock_wanted() noexcept { return find_lock(file_.number(), queue_start, queue_end).has_value(); }

tenure::writer_kind posix_file::other_writer() {
    // Between the two questions, one that takes turns may leave and another come.
    for (int asked = 0; asked < 4; ++asked) {
        if (!find_lock(file_.number(), writer_byte, writer_byte + 1)) return writer_kind::none;
        if (find_lock(file_.number(), turns_byte, turns_byte + 1)) return writer_kind::takes_turns;
    }
    return writer_kind::exclusive;
}

void posix_file::set_mark(std::uint64_t position, bool is_set) {
    const off_t byte = first_mark_byte + std::min(static_cast<off_t>(position), marks_end - first_mark_byte - 1);
    if (!set_lock(file_.number(), is_set ? F_RDLCK : F_UNLCK, byte, byte + 1)) fail("lock", errno);
}

std::vector<position_range> posix_file::marks_of_others() {
    std::vector<position_range> marks;
    // The system names any one lock in the way, so ask again on either side of it.
    for (std::vector<std::pair<off_t, off_t>> open{{first_mark_byte, marks_end}}; !open.empty();) {
        const auto [start, end] = open.back();
        open.pop_back();
        const auto found = find_lock(file_.number(), start, end);
        if (!found) continue;
        const off_t first = std::max(found->l_start, start);
        const off_t last = found->l_len == 0 ? end : found->l_start + std::min(found->l_len, end - found->l_start);
        marks.push_back(
            {static_cast<std::uint64_t>(first - first_mark_byte), static_cast<std::uint64_t>(last - first_mark_byte)});
        open.insert(open.end(), {{start, first}, {last, end}});
    }
    std::ranges::sort(marks, {}, &position_range::first);
    return marks;
}

void posix_file::show_pin(std::uint64_t position) {
    const off_t start = position == no_pin
                            ? pins_end
                            : first_pin_byte + static_cast<off_t>(std::min<std::uint64_t>(position, pins_end - 2));
    if ((start < pins_end && !set_lock(file_.number(), F_RDLCK, start, pins_end)) ||
        (start > first_pin_byte && !set_lock(file_.number(), F_UNLCK, first_pin_byte, start))) {
        fail("lock", errno);
    }
}

std::uint64_t posix_file::lowest_pin_of_others() noexcept {
    // The system names any one lock in the way, so ask again below it until none is left.
    off_t lowest = pins_end;
    while (const auto pin = find_lock(file_.number(), first_pin_byte, lowest)) {
        lowest = std::max(pin->l_start, first_pin_byte);
    }
    return lowest == pins_end ? no_pin : static_cast<std::uint64_t>(lowest - first_pin_byte);
}

}  // namespace tenure::detail
