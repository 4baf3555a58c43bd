#include "input.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>

#include "progress.hpp"
#include "system.hpp"

namespace cli {

void fail_to_read() {
    throw tenure::error(tenure::errc::io, "", "cannot read: " + std::generic_category().message(errno));
}

void require_within_limit(std::uint64_t bytes) {
    if (bytes <= tenure::json::max_text_bytes) return;
    throw tenure::error(tenure::errc::limit, "",
                        "the text is past the limit of " + std::to_string(tenure::json::max_text_bytes) + " bytes");
}

std::string_view without_mark(std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw tenure::error(tenure::errc::malformed, "", "the text is UTF-16; save it as UTF-8");
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

input_stream open_input(const std::string& path) {
    if (path == "-") return {stdin, [](std::FILE* /*kept*/) { return 0; }};
    input_stream stream(open_stream(path), std::fclose);
    if (stream == nullptr) fail_to_read();
    return stream;
}

std::string read_text(const std::string& path, const std::string& activity) {
    const input_stream opened = open_input(path);
    std::FILE* const stream = opened.get();
    std::optional<progress> shown;
    if (!is_terminal(stream)) shown.emplace(activity);
    std::string text;
    if (const std::optional<std::uint64_t> bytes = file_bytes(stream)) {
        require_within_limit(*bytes);
        text.reserve(static_cast<std::size_t>(*bytes));
    }
    std::array<char, 65536> piece;
    while (std::feof(stream) == 0) {
        const std::size_t count = std::fread(piece.data(), 1, piece.size(), stream);
        if (std::ferror(stream) != 0) fail_to_read();
        require_within_limit(std::uint64_t{text.size()} + count);
        text.append(piece.data(), count);
    }
    return text;
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

tenure::value read_json(const std::string& path, const tenure::json::parse_options& settings) {
    return about(input_name(path), [&] {
        std::string text = read_text(path, "Reading JSON");
        return with_progress("Parsing JSON", [&] { return tenure::json::parse_and_free(std::move(text), settings); });
    });
}

tenure::schema read_schema_json(const std::string& path) {
    return about(input_name(path), [&] { return tenure::json::to_schema(read_json(path, {})); });
}

}  // namespace cli
