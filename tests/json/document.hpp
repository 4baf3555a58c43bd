#pragma once

#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <string_view>
#include <tenure/json.hpp>

namespace json_test {

namespace json = tenure::json;
using tenure::errc;

inline tenure::value parse_dumped(std::string_view text) {
    return json::parse(text, {.exact = true, .max_depth = std::numeric_limits<std::size_t>::max()});
}

/// A file in memory that is made, edited and read as JSON text.
struct document {
    /// `root` is a type as a schema spells it, and `types` the definitions that it names.
    document(const std::string& root, std::string_view content, const std::string& types = "{}")
        : file(tenure::dynamic_file::open_in_memory(
              json::to_schema(json::parse(R"({"root":)" + root + R"(,"types":)" + types + "}")),
              {.debug_heap = true})) {
        set("", content);
    }
    explicit document(std::string_view content) : document(R"("value")", content) {}

    [[nodiscard]] std::string dump(std::string_view pointer = "") const { return json::dump(json::at(*file, pointer)); }
    [[nodiscard]] std::uint64_t allocations() const { return file.census().allocations; }
    void set(std::string_view pointer, std::string_view content) { json::set(file, pointer, parse_dumped(content)); }
    void remove(std::string_view pointer) { json::remove(file, pointer); }
    void patch(std::string_view operations) { json::patch(file, parse_dumped(operations)); }

    tenure::dynamic_file file;
};

/// Whether `action` throws this code, with `phrase` in its message.
template <class Action>
testing::AssertionResult refuses(errc code, std::string_view phrase, const Action& action) {
    try {
        action();
    } catch (const tenure::error& failure) {
        if (failure.code() == code && failure.cause().find(phrase) != std::string_view::npos) {
            return testing::AssertionSuccess();
        }
        return testing::AssertionFailure() << "threw " << to_string(failure.code()) << ": " << failure.what();
    }
    return testing::AssertionFailure() << "did not throw";
}

}  // namespace json_test
