#include "input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>

#include "progress.hpp"

namespace cli {

void fail_to_read() {
    throw tenure::error(tenure::errc::io, "", "cannot read: " + std::generic_category().message(errno));
}

void require_within_limit(std::uint64_t bytes) {
    if (bytes <= tenure::json::max_text_bytes) return;
    throw tenure::error(tenure::errc::limit, "",
                        "the text is past the limit of " + std::to_string(tenure::json::max_text_bytes) + " bytes");
}

input_stream open_input(const std::string& path) {
    if (path == "-") return {stdin, [](std::FILE* /*kept*/) { return 0; }};
    input_stream stream(std::fopen(path.c_str(), "rb"), std::fclose);
    if (stream == nullptr) fail_to_read();
    return stream;
}

std::string read_text(const std::string& path, const std::string& activity) {
    const input_stream opened = open_input(path);
    std::FILE* const stream = opened.get();
    std::optional<progress> shown;
    if (isatty(fileno(stream)) == 0) shown.emplace(activity);
    std::string text;
    if (struct stat facts{}; fstat(fileno(stream), &facts) == 0 && S_ISREG(facts.st_mode)) {
        require_within_limit(static_cast<std::uint64_t>(facts.st_size));
        text.reserve(static_cast<std::size_t>(facts.st_size));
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
