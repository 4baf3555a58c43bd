#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// Takes the first line off `text`, with its LF, CR LF or CR.
std::string_view take_line(std::string_view& text);

/// A text file, or standard input for "-", a line at a time and without its byte order mark.
class line_reader {
public:
    /// Throws, with the remedy, if it is plainly not text in UTF-8.
    explicit line_reader(const std::string& path);

    /// Up to a megabyte from its start. It lasts until `next`.
    [[nodiscard]] std::string_view start() const noexcept { return std::string_view(buffer_).substr(first_); }
    /// With its line break. It lasts until the next call.
    std::optional<std::string_view> next();

private:
    void read_more();

    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
    std::string buffer_;
    std::size_t first_ = 0;
};

}  // namespace cli
