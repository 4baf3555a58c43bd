#pragma once

#include <atomic>
#include <exception>

#include "journal/journal.hpp"
#include "journal/spare_keeper.hpp"
#include "journal/writer.hpp"

namespace tenure::detail {

/// What the files that define `journal` share.
struct journal::parts {
    options settings;  ///< Without their key.
    std::shared_ptr<keyring> keys;
    environment setting;
    std::string name;
    file_identity identity;      ///< At opening.
    std::filesystem::path path;  ///< Absolute, for a read-only journal to look at its file again.
    bool background = true;
    bool in_memory = false;
    std::uint64_t discarded_bytes = 0;  ///< At opening.
    std::optional<follower> followed;

    /// Other threads enter it to use what follows, and it is closed while any of that comes or goes.
    gate in_use;
    std::atomic<bool> closed = false;
    std::shared_ptr<disk_file> disk;             ///< Of a journal that takes turns: only during one.
    std::shared_ptr<segment_register> segments;  ///< Likewise. A read-only journal keeps its file open through it.
    std::optional<journal_writer> writer;
    std::optional<spare_keeper> spares;  ///< Beside the writer, unless the file is in memory.
    tenure::stats last_stats;            ///< Of the writers before this one.
    std::exception_ptr turn_failure;

    // Until the writer takes them.
    recovered_log recovered;
    piece_table pieces;

    parts* next_inherited = nullptr;

    /// As it is now, if the path leads to this file.
    [[nodiscard]] std::optional<file_identity> identity_at(const std::filesystem::path& named) const;
    /// The file's permissions may have been narrowed since it was opened.
    [[nodiscard]] file_identity present_identity() const;
    [[nodiscard]] tenure::stats stats() noexcept;
};

}  // namespace tenure::detail
