#include "io/locking_file.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>
#include <thread>

#include "core/formatted.hpp"

namespace tenure::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds shortest_pause = 100us, longest_pause = 2ms;
/// A waiter that lets the lock lie free for so long has been stopped, and is passed over.
constexpr std::chrono::nanoseconds patience_with_others = 20ms;

}  // namespace

/// A place among those who wait for the writer's lock: the number after all of theirs.
class locking_file::place_in_queue {
public:
    explicit place_in_queue(locking_file& file) : file_(file) {
        // On Windows, one who stops while it looks at the queue seems to have every place.
        for (int passed = 0; passed < most_waiters; ++passed) {
            const auto other = file.lowest_shown(sign::waiter, {number_, last_place});
            if (!other) break;
            number_ = other->end;
        }
        file.show(sign::waiter, number_, true);
    }
    place_in_queue(const place_in_queue&) = delete;
    place_in_queue& operator=(const place_in_queue&) = delete;
    ~place_in_queue() {
        try {
            file_.show(sign::waiter, number_, false);
        } catch (const std::exception&) {
            // The others pass over a waiter that does not take the lock.
        }
    }

    [[nodiscard]] bool is_first() const { return !file_.is_shown(sign::waiter, {0, number_}); }

private:
    static constexpr std::uint64_t last_place = std::uint64_t{1} << 39;
    static constexpr int most_waiters = 4096;

    locking_file& file_;
    std::uint64_t number_ = 0;
};

// The systems' own waits have no order, and some no time limit, so this polls.
void locking_file::lock(const lock_terms& terms) {
    using clock = std::chrono::steady_clock;
    const auto asked = clock::now();
    if ((asked >= terms.deadline || !is_lock_wanted()) && try_lock(terms.takes_turns)) return;
    if (asked < terms.deadline) {
        const place_in_queue own(*this);
        for (auto now = asked, last_held = asked;; now = clock::now()) {
            if (is_shown(sign::writer, all_numbers)) {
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

std::string locking_file::staged_name(std::uint64_t unique_number) {
    return formatted(".tenure-{:016x}.tmp", unique_number);
}

void locking_file::refuse_copy_onto_itself() const {
    throw error(errc::locked, name(), "a file cannot be replaced by a copy of itself; give another name");
}

bool locking_file::is_lock_wanted() noexcept { return is_shown(sign::waiter, all_numbers); }

tenure::writer_kind locking_file::other_writer() {
    // Between the two questions, one that takes turns may leave and another come.
    for (int asked = 0; asked < 4; ++asked) {
        if (!is_shown(sign::writer, all_numbers)) return writer_kind::none;
        if (is_shown(sign::takes_turns, all_numbers)) return writer_kind::takes_turns;
    }
    return writer_kind::exclusive;
}

void locking_file::set_mark(std::uint64_t position, bool is_set) { show(sign::mark, position, is_set); }

// Upwards, as marks move: a reader sets its next one before it lets go of the last, so one of them is found.
std::vector<position_range> locking_file::marks_of_others() {
    std::vector<position_range> marks;
    while (const auto found = lowest_shown(sign::mark, {marks.empty() ? 0 : marks.back().end, no_pin}))
        marks.push_back(*found);
    return marks;
}

std::uint64_t locking_file::lowest_pin_of_others() noexcept {
    const std::optional<position_range> lowest = lowest_shown(sign::pin, all_numbers);
    return lowest ? lowest->first : no_pin;
}

}  // namespace tenure::detail
