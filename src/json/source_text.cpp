#include "json/source_text.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <tenure/json/text.hpp>
#include <utility>

namespace tenure::detail::json {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// The word that `rest` starts with, or else what is wrong with it.
std::string token_name(std::string_view rest) {
    if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) return "a comment, which JSON lacks";
    const std::string_view word = rest.substr(0, std::max<std::size_t>(1, rest.find_first_of(" \t\r\n,:[]{}")));
    if (word == "NaN" || word == "Infinity" || word == "-Infinity") return fmt::format("{}, which JSON lacks", word);

    // Such a character may be invisible, as a no-break space is, or pass for another, as a curly quote does.
    const auto* odd = std::ranges::find_if(word, [](char byte) { return byte < ' ' || byte > '~'; });
    if (odd == word.end() || word.starts_with('"')) return abbreviated(word);
    const std::string_view character(odd, character_length({odd, word.end()}));
    unsigned code_point = static_cast<unsigned char>(*odd) & (0xFFU >> character.size());
    for (const char byte : character.substr(1)) code_point = code_point << 6 | (byte & 0x3F);
    const std::string start = odd == word.begin() ? "" : abbreviated({word.begin(), odd}) + " and ";
    return fmt::format("{}the character U+{:04X}", start, code_point);
}

/// No editor writes these, in any encoding.
bool is_binary_code(std::uint32_t code) { return code < '\t' || (code > '\r' && code < 0x1A); }

void refuse_binary(std::string_view text) {
    if (std::ranges::any_of(text, [](unsigned char byte) { return is_binary_code(byte); })) {
        throw error(errc::malformed, "", "this is binary data, not JSON text; export its contents as JSON first");
    }
}

/// Whether `text` is code units of this size that start as JSON does: with a byte order mark, or in ASCII.
bool is_wide_text(std::string_view text, std::size_t unit_bytes, std::endian order) {
    if (text.empty() || text.size() % unit_bytes != 0) return false;
    for (std::size_t at = 0; at < text.size(); at += unit_bytes) {
        std::uint32_t unit = 0;
        for (std::size_t i = 0; i < unit_bytes; ++i) {
            unit =
                unit << 8 | static_cast<unsigned char>(text[at + (order == std::endian::big ? i : unit_bytes - 1 - i)]);
        }
        if (is_binary_code(unit) || unit > 0x10FFFF || (at == 0 && unit > '~' && unit != 0xFEFF)) return false;
    }
    return true;
}

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

std::size_t character_length(std::string_view text) {
    const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text.front())));
    if (length == 0) return 1;
    return length <= text.size() && is_utf8(text.substr(0, length)) ? length : 0;
}

std::string abbreviated(std::string_view text) {
    std::size_t kept = 40;
    if (text.size() <= kept) return std::string(text);
    while (kept > 0 && is_continuation(text[kept])) --kept;
    return fmt::format("{}...", text.substr(0, kept));
}

void fail_at(std::string_view text, std::size_t offset, std::string_view cause, errc code) {
    std::size_t line = 1, column = 1;
    for (std::size_t i = 0; i < offset; ++i) {
        const bool ends_line = text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n");
        if (ends_line) {
            ++line;
            column = 1;
        } else if (!is_continuation(text[i])) {
            ++column;
        }
    }
    throw error(code, "", fmt::format("line {}, column {}: {}", line, column, cause));
}

void fail_at_token(std::string_view text, std::size_t offset, std::string_view expectation) {
    if (offset >= text.size()) fail_at(text, text.size(), fmt::format("{}, but the text ends", expectation));
    const std::size_t before = text.substr(0, offset).find_last_not_of(white_space);
    if ((text[offset] == ']' || text[offset] == '}') && before != std::string_view::npos && text[before] == ',') {
        fail_at(text, before, fmt::format("JSON allows no comma before {}", text[offset]));
    }
    fail_at(text, offset, fmt::format("{}, found {}", expectation, token_name(text.substr(offset))));
}

std::string_view utf8_body(std::string_view text) {
    if (text.size() > tenure::json::max_text_bytes) {
        throw error(errc::limit, "",
                    fmt::format("the text is past the limit of {} bytes", tenure::json::max_text_bytes));
    }
    for (const std::size_t unit_bytes : {4U, 2U}) {
        if (is_wide_text(text, unit_bytes, std::endian::little) || is_wide_text(text, unit_bytes, std::endian::big)) {
            fail_at(text, 0, fmt::format("the text is UTF-{}; save it as UTF-8", 8 * unit_bytes));
        }
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    // Whatever starts otherwise is short or is not JSON, so a document never pays for this search.
    if (text.find_first_of("[{\"") != text.find_first_not_of(white_space)) refuse_binary(text);
    return text;
}

void fail_at_bad_character(std::string_view text) {
    if (!is_utf8(text)) refuse_binary(text);
    std::size_t opening = std::string_view::npos;
    bool escaped = false;
    for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const bool in_string = opening != std::string_view::npos;
        length = character_length(text.substr(at));
        const std::string_view rest = text.substr(at + 1);
        const bool is_cut = in_string && byte >= 0xC2 && byte <= 0xF4 &&
                            std::ranges::all_of(rest.substr(0, 3), is_continuation) &&
                            std::cmp_less(rest.size() + 1, std::countl_one(byte));
        if (is_cut) fail_at(text, at, "the text ends in the middle of a character");
        if (length == 0) fail_at(text, at, fmt::format("the byte 0x{:02X} is not UTF-8; save the text as UTF-8", byte));
        if (in_string && (byte == '\n' || byte == '\r')) {
            fail_at(text, at, "the line ends inside a string; close the string, or write the line break as \\n");
        }
        if (in_string && byte < ' ') {
            fail_at(text, at, fmt::format("a control character in a string must be written \\u{:04x}", byte));
        }
        if (byte == '"' && !escaped) opening = in_string ? std::string_view::npos : at;
        escaped = byte == '\\' && !escaped;
    }
    fail_at(text, std::min(opening, text.size()), "this string is never closed");
}

}  // namespace tenure::detail::json
