#include "json/writer.hpp"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <optional>
#include <ostream>

#include "json/numbers.hpp"
#include "json/source_text.hpp"

namespace tenure::detail::json {
namespace {

constexpr std::size_t flush_bytes = 65536;
/// Indentation stops growing here, or a long chain would take space in proportion to its length squared.
constexpr std::size_t max_indented_levels = 100;

constexpr std::string_view key_colour = "\x1b[1;34m", text_colour = "\x1b[32m", no_colour = "\x1b[0m";

/// The shortest digits that read back as this number.
class digits {
public:
    template <class Number>
    explicit digits(Number number) {
        end_ = fmt::format_to(text_.data(), FMT_COMPILE("{}"), number);
    }
    digits(const digits&) = delete;

    [[nodiscard]] std::string_view text() const { return {text_.data(), end_}; }

private:
    std::array<char, 32> text_;
    const char* end_;
};

bool is_plain_ascii(char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; }

}  // namespace

void writer::open(char bracket) {
    start_value();
    buffer_ += bracket;
    ++depth_;
    last_ = last::opening;
}

void writer::close(char bracket) {
    --depth_;
    if (last_ != last::opening) new_line();
    buffer_ += bracket;
    last_ = last::value;
}

void writer::key(std::string_view name) {
    start_value();
    quote(name, key_colour);
    buffer_ += ':';
    if (settings_.indent != 0) buffer_ += ' ';
    last_ = last::key;
}

void writer::text(std::string_view bytes) {
    start_value();
    quote(bytes, text_colour);
}

void writer::number(std::int64_t whole) { word(digits(whole).text()); }

void writer::number(std::uint64_t whole) { word(digits(whole).text()); }

void writer::number(const integer& whole, position where) {
    if (whole.fits_int64()) return number(whole.to_int64());
    const std::string decimal = to_string(whole);
    if (decimal.size() > tenure::json::max_number_length) return spelled_number(decimal, where);
    word(decimal);
}

void writer::number(double floating, position where) {
    if (!std::isfinite(floating)) return spelled_number(spell_non_finite(floating), where);
    floating_word(digits(floating).text());
}

void writer::number(float floating) {
    if (!std::isfinite(floating)) return text(spell_non_finite(floating));
    // Readers go through a double, and rounding twice lands on a neighbour for a few, such as 7.038531e-26.
    const digits shortest(floating);
    double read = 0;
    fast_float::from_chars(shortest.text().data(), shortest.text().data() + shortest.text().size(), read);
    if (static_cast<float>(read) != floating) return number(static_cast<double>(floating), position::typed);
    floating_word(shortest.text());
}

std::string writer::finish() {
    flush();
    return std::move(buffer_);
}

void writer::start_value() {
    if (last_ == last::value) buffer_ += ',';
    if (last_ != last::key) new_line();
    last_ = last::value;
}

void writer::new_line() {
    if (buffer_.size() >= flush_bytes) flush();
    if (settings_.indent == 0) return;
    buffer_ += '\n';
    buffer_.append(std::min(depth_, max_indented_levels) * settings_.indent, ' ');
}

void writer::flush() {
    if (out_ == nullptr) return;
    if (!out_->write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()))) {
        throw error(errc::io, "", "cannot write the JSON to its stream");
    }
    buffer_.clear();
}

void writer::word(std::string_view token) {
    start_value();
    buffer_ += token;
}

void writer::floating_word(std::string_view token) {
    word(token);
    if (is_integer_text(token)) buffer_ += ".0";
}

void writer::spelled_number(std::string_view spelling, position where) {
    if (where == position::typed) return text(spelling);
    // The mark is a needless escape. Every JSON value is taken by plain documents, so only the spelling is free.
    word("\"");
    escape_unit(static_cast<unsigned char>(spelling.front()));
    buffer_.append(spelling.substr(1)) += '"';
}

void writer::quote(std::string_view bytes, std::string_view colour) {
    paint(colour);
    buffer_ += '"';
    escape(bytes);
    buffer_ += '"';
    paint(no_colour);
}

void writer::paint(std::string_view colour) {
    if (settings_.colour) buffer_ += colour;
}

void writer::escape(std::string_view bytes) {
    constexpr std::string_view with_letter = "\"\\\b\f\n\r\t", letters = "\"\\bfnrt";
    std::optional<bool> well_formed;
    while (true) {
        const auto is_plain = [&](char byte) {
            if (static_cast<unsigned char>(byte) < 0x80) return is_plain_ascii(byte);
            // One check of the whole text spares one for each character. Only 0xC2 can start a control character.
            if (!well_formed) well_formed = is_utf8(bytes);
            return *well_formed && byte != '\xC2';
        };
        const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(bytes, is_plain) - bytes.begin());
        buffer_.append(bytes.data(), plain);
        bytes.remove_prefix(plain);
        if (bytes.empty()) return;

        const auto first = static_cast<unsigned char>(bytes.front());
        const std::size_t length = character_length(bytes);
        if (length == 0) {
            escape_unit(0xDC00 + first);
        } else if (const std::size_t letter = with_letter.find(bytes.front()); letter != std::string_view::npos) {
            buffer_.append({'\\', letters[letter]});
        } else if (length == 1 || (first == 0xC2 && static_cast<unsigned char>(bytes[1]) < 0xA0)) {
            // JSON allows U+007F to U+009F as they are, but terminals obey them.
            escape_unit(static_cast<unsigned char>(bytes[length - 1]));
        } else {
            buffer_.append(bytes.data(), length);
        }
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
}

void writer::escape_unit(unsigned unit) { fmt::format_to(std::back_inserter(buffer_), "\\u{:04x}", unit); }

}  // namespace tenure::detail::json
