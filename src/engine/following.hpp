#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include "mirror/mirror.hpp"

namespace tenure::detail {

/// What an engine needs to keep up with other writers.
struct following {
    following(heap& values, editor& edits, thinned_maps& file_view, const schema& types, image unowned)
        : copy(values, edits, file_view, types, std::move(unowned)) {}

    mirror copy;
    batch commits;
    /// Turns the image of a file with other types into one with the heap's, or throws `errc::schema_mismatch`.
    std::function<image(image)> convert;
    /// Whether the heap has the file's own allocations. If not, each refresh is a reload.
    bool is_exact = true;
    bool is_refreshing = false;
    std::atomic<std::chrono::steady_clock::time_point> last_news = std::chrono::steady_clock::now();
};

}  // namespace tenure::detail
