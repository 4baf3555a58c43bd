#pragma once

#include <sqlite3ext.h>

#include <new>
#include <string>
#include <string_view>
#include <tenure/core/error.hpp>

SQLITE_EXTENSION_INIT3

/// Where C++ meets SQLite's C.
namespace tenure::sql {

/// Runs `work`, and returns SQLite's code for how it ended. `report` gets the message of a failure.
template <class Work, class Report>
int guarded(Work work, Report report) noexcept {
    try {
        work();
        return SQLITE_OK;
    } catch (const std::bad_alloc&) {
        return SQLITE_NOMEM;
    } catch (const error& failure) {
        report(failure.what());
        return failure.code() == errc::corrupt ? SQLITE_CORRUPT_VTAB : SQLITE_ERROR;
    } catch (const std::exception& failure) {
        report(failure.what());
        return SQLITE_ERROR;
    }
}

/// The same, with a message that SQLite will free.
template <class Work>
int guarded(char*& message, Work work) noexcept {
    return guarded(work, [&](const char* text) {
        sqlite3_free(message);
        message = sqlite3_mprintf("%s", text);
    });
}

inline std::string_view text_of(sqlite3_value* given) {
    const unsigned char* first = sqlite3_value_text(given);
    if (first == nullptr) return {};
    return {reinterpret_cast<const char*>(first), static_cast<std::size_t>(sqlite3_value_bytes(given))};
}

/// A name between two of `"`, or a text between two of `'`.
inline std::string enclosed(std::string_view text, char mark) {
    std::string all(1, mark);
    for (const char letter : text) all.append(letter == mark ? 2 : 1, letter);
    return all + mark;
}

}  // namespace tenure::sql
