#pragma once

#include <cstdint>
#include <functional>
#include <tenure/core/cipher.hpp>
#include <tenure/core/options.hpp>

#include "io/disk.hpp"

namespace tenure::detail {

/// With a seal, a full leaf still takes two units of the file.
inline constexpr std::uint32_t default_leaf_bytes = (8 << 10) - seal_bytes;
inline constexpr std::uint32_t default_shared_work_bytes = 4 << 20;

/// What a file runs on, and the sizes that its writer works in. Only tests depart from the defaults.
/// It is copied at opening. A file written in one environment opens in any other.
struct environment {
    file_system* files = &system_files();
    /// If set, there is no background thread. During and after each commit it takes steps while this says so.
    std::function<bool()> background_turn{};
    bool waits_for_disk = true;  ///< `of` takes it from the options.

    std::uint32_t alignment_bytes = 4096;      ///< Of a new file's extents: a power of two, at least 128.
    std::uint32_t max_extent_bytes = 1 << 20;  ///< An extent is a 64th of the live bytes, up to this.
    std::uint32_t max_window_bytes = 2 << 20;  ///< How much of the file is claimed and mapped at a time.
    std::uint32_t piece_bytes = 16 << 10;      ///< The most that cleaning restates of an allocation at once.
    std::uint32_t cleaning_step_bytes = 4 << 10;
    std::uint32_t idle_garbage_bytes = 2 << 20;  ///< Less garbage than this is not worth cleaning.
    std::uint32_t backlog_bytes = 10 << 20;      ///< How much cleaned space may await a sync before the writer waits.
    std::uint32_t copy_window_bytes = 4 << 20;   ///< A backup has this much in memory at a time, or a sixteenth.
    std::uint32_t leaf_bytes = default_leaf_bytes;  ///< What a `disk_map` aims to put in one segment.
    std::uint32_t idle_change_bytes = 8 << 20;      ///< So many recent changes of `disk_map`s are not worth folding.
    std::uint32_t shared_work_bytes = default_shared_work_bytes;  ///< A second thread writes a commit of this size.

    /// Sizes so small that a few commits span extents, cut allocations into pieces, clean and reuse space.
    static environment tiny() {
        return {.alignment_bytes = 128,
                .max_extent_bytes = 512,
                .max_window_bytes = 1024,
                .piece_bytes = 64,
                .cleaning_step_bytes = 32,
                .idle_garbage_bytes = 256,
                .backlog_bytes = 64 << 10,
                .copy_window_bytes = 512,
                .leaf_bytes = 256,
                .idle_change_bytes = 64};
    }

    static environment of(const options& settings) {
        environment chosen = settings.environment != nullptr ? *settings.environment : environment{};
        chosen.waits_for_disk = settings.wait_for_disk;
        return chosen;
    }
};

}  // namespace tenure::detail
