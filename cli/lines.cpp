#include "lines.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

#include "input.hpp"

namespace cli {
namespace {

void require_text(std::string_view start) {
    using namespace std::string_view_literals;
    constexpr std::pair<std::string_view, std::string_view> others[] = {
        {"SQLite format 3\0"sv, "this is an SQLite database; say which rows with --query 'SELECT ...'"},
        {"PK\x03\x04", "this is a workbook or a zip archive; save the sheet as CSV"},
        {"\xD0\xCF\x11\xE0", "this is a workbook; save the sheet as CSV"},
        {"\x1F\x8B", "this is compressed; pipe it through gzip -dc"}};
    for (const auto& [sign, cause] : others) {
        if (start.starts_with(sign)) throw tenure::error(tenure::errc::malformed, "", cause);
    }
    if (take_line(start).find('\0') != std::string_view::npos)
        throw tenure::error(tenure::errc::malformed, "", "this is binary data or UTF-16; save it as text in UTF-8");
}

}  // namespace

std::string_view take_line(std::string_view& text) {
    const auto end = std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; });
    const std::string_view rest(end, text.end());
    const std::string_view line = text.substr(0, text.size() - rest.size() + (rest.starts_with("\r\n") ? 2 : 1));
    text.remove_prefix(line.size());
    return line;
}

line_reader::line_reader(const std::string& path) : stream_(open_input(path)) {
    read_more();
    first_ = buffer_.size() - without_mark(buffer_).size();
    require_text(buffer_);
}

// The buffer grows by half, so that searching a long line anew each time takes linear time in all.
void line_reader::read_more() {
    constexpr std::size_t least_bytes = std::size_t{1} << 20;
    buffer_.erase(0, std::exchange(first_, 0));
    require_within_limit(buffer_.size());
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + std::max(least_bytes, kept / 2));
    buffer_.resize(kept + std::fread(buffer_.data() + kept, 1, buffer_.size() - kept, stream_.get()));
    if (std::ferror(stream_.get()) != 0) fail_to_read();
}

std::optional<std::string_view> line_reader::next() {
    for (;; read_more()) {
        std::string_view rest = start();
        const std::string_view line = take_line(rest);
        if (rest.empty() && std::feof(stream_.get()) == 0) continue;
        first_ += line.size();
        return line.empty() ? std::nullopt : std::optional(line);
    }
}

}  // namespace cli
