#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace tenure {

/// What is live in a file now, the root included. Bytes are those of the file's encoding.
struct census {
    struct tally {
        std::uint64_t allocations = 0;
        std::uint64_t bytes = 0;
        friend bool operator==(const tally&, const tally&) = default;
    };

    std::uint64_t allocations = 0;
    std::uint64_t bytes = 0;
    /// By the name of the owning type, such as "string" or "vector<Note>". The root goes by its own type's name.
    std::map<std::string, tally, std::less<>> by_type;

    friend bool operator==(const census&, const census&) = default;
};

/// What opening found.
struct recovery {
    std::uint64_t reclaimed_allocations = 0;  ///< Leaks that a writable open freed.
    std::uint64_t discarded_bytes = 0;        ///< The torn tail: what a crash left of an unfinished commit.
};

/// Who has a file's lock for writing.
enum class writer_kind {
    none,
    takes_turns,  ///< It gives the lock up when another asks.
    exclusive,    ///< It keeps the lock until it closes the file.
};

struct stats {
    std::uint64_t file_bytes = 0;
    std::uint64_t journal_bytes = 0;      ///< Written for commits since opening.
    std::uint64_t written_bytes = 0;      ///< All writes since opening: commits, cleaning and headers.
    std::uint64_t reclaimable_bytes = 0;  ///< About what `compact` would take off `file_bytes`.
};

}  // namespace tenure
