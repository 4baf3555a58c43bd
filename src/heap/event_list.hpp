#pragma once

#include <algorithm>
#include <tenure/core/slot_format.hpp>
#include <vector>

#include "core/scratch_list.hpp"

namespace tenure::detail {

enum class event : std::uint8_t {
    created,
    revived,
    ended,
    shared,
    unshared,
    watched,  ///< A weak slot came to point at it.
    unwatched,
    rekept,   ///< It was only `standing::named`.
    crossed,  ///< It went to the other side of the history's scope.
};

/// What has happened to allocations, in order. A large value mostly has consecutive ids, which share one record.
class event_list {
public:
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// After this, one `add` cannot throw.
    void make_room() { detail::make_room(runs_); }
    void add(allocation_id id, event what) {
        const auto number = static_cast<std::uint32_t>(id);
        if (!runs_.empty() && runs_.back().what == what && runs_.back().first + runs_.back().count == number &&
            runs_.back().count != UINT16_MAX) {
            ++runs_.back().count;
        } else {
            // Made in place: copying what was just written in parts stalls the processor.
            events& added = runs_.emplace_back();
            added.first = number;
            added.count = 1;
            added.what = what;
        }
        ++size_;
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (const events same : runs_) {
            for (std::uint32_t at = 0; at < same.count; ++at) visit(allocation_id{same.first + at}, same.what);
        }
    }
    /// The latest first, back to `position`.
    template <class Visit>
    void for_each_since(std::size_t position, Visit visit) const {
        std::size_t left = size_ - position;
        for (auto same = runs_.rbegin(); left != 0; ++same) {
            for (std::uint32_t at = same->count; at != 0 && left != 0; --left) {
                visit(allocation_id{same->first + --at}, same->what);
            }
        }
    }

    void truncate(std::size_t position) noexcept {
        while (size_ > position) {
            const auto dropped =
                static_cast<std::uint16_t>(std::min<std::size_t>(size_ - position, runs_.back().count));
            size_ -= dropped;
            runs_.back().count -= dropped;
            if (runs_.back().count == 0) runs_.pop_back();
        }
    }
    void clear() noexcept {
        reset(runs_);
        size_ = 0;
    }

private:
    struct events {
        std::uint32_t first;
        std::uint16_t count;
        event what;
    };

    std::vector<events> runs_;
    std::size_t size_ = 0;
};

}  // namespace tenure::detail
