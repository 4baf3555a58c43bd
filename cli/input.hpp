#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <tenure/json/schema.hpp>
#include <tenure/json/text.hpp>

namespace cli {

/// What messages call a path that may be "-".
std::string input_name(const std::string& path);

using input_stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// A file, or standard input for "-".
input_stream open_input(const std::string& path);
/// With the cause in `errno`.
[[noreturn]] void fail_to_read();
/// Of one text that is held in memory.
void require_within_limit(std::uint64_t bytes);
/// Skips the byte order mark of UTF-8, and refuses that of UTF-16.
std::string_view without_mark(std::string_view text);
/// `activity` is for its progress.
std::string read_text(const std::string& path, const std::string& activity);

/// The JSON in a file, or on standard input for "-".
tenure::value read_json(const std::string& path, const tenure::json::parse_options& settings);

/// The same as a schema.
tenure::schema read_schema_json(const std::string& path);

/// Runs `work`, and says that a failure of it is about `name`, unless it names a file itself.
template <class Work>
auto about(const std::string& name, const Work& work) {
    try {
        return work();
    } catch (const tenure::error& failure) {
        if (failure.cause() != failure.what()) throw;
        throw tenure::error(failure.code(), name, failure.cause());
    }
}

}  // namespace cli
