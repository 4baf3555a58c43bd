// Without optimisation simdjson would turn on its development checks, which assume a shallow document.
#define SIMDJSON_DEVELOPMENT_CHECKS 0

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <new>
#include <span>
#include <tenure/json/text.hpp>
#include <vector>

#include "json/numbers.hpp"
#include "json/source_text.hpp"

namespace tenure::detail::json {
namespace {

namespace ondemand = simdjson::ondemand;

std::string_view token_of(ondemand::value& item) {
    const std::string_view token = item.raw_json_token();
    return !token.empty() && token.back() > ' ' ? token : token.substr(0, token.find_last_not_of(white_space) + 1);
}

/// The code unit of the `\uXXXX` that `text` starts with, or 0.
unsigned code_unit(std::string_view text) {
    unsigned unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u")) return 0;
    return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit : 0;
}

/// Builds a `value` from simdjson's On Demand iterators, which leave the text of a number to the caller.
/// The text is read as the one element of an array, so that a scalar at the top, an early end and trailing text
/// need no path of their own.
class parser {
public:
    parser(std::string_view text, const tenure::json::parse_options& settings)
        : settings_(settings), wrapped_(text.size() + 3) {
        if (wrapped_.data() == nullptr) throw std::bad_alloc();
        text_ = {wrapped_.data() + 1, text.size()};
        wrapped_.data()[0] = '[';
        text.copy(wrapped_.data() + 1, text.size());
        std::string_view(" ]").copy(wrapped_.data() + 1 + text.size(), 2);
    }

    value parse() {
        if (const auto failure = simdjson_.iterate(wrapped_).get(document_)) {
            if (failure == simdjson::MEMALLOC) throw std::bad_alloc();
            fail_at_bad_character(text_);
        }
        const std::size_t start = text_.find_first_not_of(white_space);
        if (start == std::string_view::npos || text_[start] == ']') fail(start, "expected a value");
        ondemand::array_iterator top = document_.get_array().begin().value();
        ondemand::value first = (*top).value();
        const std::string_view token = token_of(first);

        read(first);
        while (!open_.empty()) open_.back().is_array ? next_element() : next_member();
        value root = std::move(read_.front());
        const std::size_t end = root.is_array() || root.is_object() ? ahead() : start + token.size();
        const std::size_t extra = text_.find_first_not_of(white_space, end);
        if (extra != std::string_view::npos) {
            const bool another = text_[extra] == '{' || text_[extra] == '[';
            if (another)
                fail_at(text_, extra, "a second document starts here; join them in one array, as `jq -s` does");
            fail(extra, "expected nothing more after the value");
        }
        return root;
    }

private:
    /// An array or object that is being read. It is made once it ends, with no room to spare.
    struct container {
        bool is_array;
        std::size_t first_read;  ///< Its elements, or its keys and values in turn, begin there in `read_`.
        ondemand::array_iterator element{};
        ondemand::object_iterator member{};
        bool started = false;
    };

    void next_element() {
        container& array = open_.back();
        if (std::exchange(array.started, true)) ++array.element;
        if (!(array.element != ondemand::array_iterator())) return close();
        ondemand::value item;
        if ((*array.element).get(item)) fail_here("expected , or ]");
        read(item);
    }

    void next_member() {
        container& object = open_.back();
        if (std::exchange(object.started, true)) ++object.member;
        if (!(object.member != ondemand::object_iterator())) return close();
        const std::size_t key_offset = ahead();
        ondemand::field member;
        if ((*object.member).get(member)) {
            const std::size_t offset = ahead();
            if (offset < key_offset) fail(offset, "expected , or }");
            fail(offset, offset == key_offset ? "expected a key in double quotes" : "expected : after the key");
        }
        const std::size_t value_offset = offset_of(member.value().raw_json_token().data());
        read_.emplace_back(unescape(key_offset, std::min(value_offset, text_.size()) - key_offset));
        read(member.value());
    }

    void close() {
        // The bracket that was just read may be the one added after the text.
        if (document_.current_location().error() != simdjson::SUCCESS) fail(text_.size(), "expected , or ]");
        const std::span<value> parts = std::span(read_).subspan(open_.back().first_read);
        value whole = open_.back().is_array ? value(array_of(parts)) : value(object_of(parts));
        read_.resize(open_.back().first_read);
        read_.push_back(std::move(whole));
        open_.pop_back();
    }

    static value::array array_of(std::span<value> elements) {
        return {std::make_move_iterator(elements.begin()), std::make_move_iterator(elements.end())};
    }

    static value::object object_of(std::span<value> parts) {
        value::object members;
        members.reserve(parts.size() / 2);
        for (std::size_t at = 0; at != parts.size(); at += 2)
            members.insert_or_assign(parts[at].as_string(), std::move(parts[at + 1]));
        return members;
    }

    void read(ondemand::value& item) {
        const std::string_view token = token_of(item);
        const std::size_t offset = offset_of(token.data());
        if (offset >= text_.size()) fail(offset, "expected a value");
        switch (token.front()) {
            case '[': open(true, offset).element = item.get_array().begin().value(); break;
            case '{': open(false, offset).member = item.get_object().begin().value(); break;
            case '"':
                // Taken, because the iterators would step over a string and a colon after it as one.
                item.get_raw_json_string().value();
                read_.push_back(read_string(offset, token));
                break;
            default: read_.push_back(read_word(item, offset, token));
        }
    }

    container& open(bool is_array, std::size_t offset) {
        if (open_.size() >= settings_.max_depth) {
            fail_at(text_, offset, fmt::format("the nesting is past the limit of {} levels", settings_.max_depth),
                    errc::limit);
        }
        return open_.emplace_back(container{is_array, read_.size()});
    }

    value read_string(std::size_t offset, std::string_view token) {
        const std::string_view text = unescape(offset, token.size());
        if (settings_.exact && token.starts_with("\"\\u")) {
            if (const auto number = read_non_finite<double>(text)) return *number;
            if (auto number = read_overlong_integer(text)) return std::move(*number);
        }
        return string(text);
    }

    /// Anything but a string or a container. The iterators step over a token that was not taken from them.
    value read_word(ondemand::value& item, std::size_t offset, std::string_view token) {
        if (token == "null") return {};
        if (token == "true" || token == "false") return token == "true";
        if (token.front() != '-' && !is_digit(token.front())) fail(offset, "expected a value");
        if (token.size() > tenure::json::max_number_length) {
            fail_at(text_, offset,
                    fmt::format("the number is past the limit of {} characters", tenure::json::max_number_length),
                    errc::limit);
        }
        const char* const end = token.data() + token.size();
        const char* const mark =
            std::find_if(token.data(), end, [](char c) { return c == '.' || c == 'e' || c == 'E'; });
        if (!is_integer_text({token.data(), mark})) fail(offset, "expected a number");
        if (mark == end && token != "-0") {
            std::int64_t small = 0;
            if (item.get_int64().get(small) == simdjson::SUCCESS) return small;
            return integer(token);
        }
        // Not by simdjson 3.0, which misreads a fraction that starts "0." and has over 19 digits.
        double number = 0;
        const char* const stop = fast_float::from_chars(token.data(), end, number).ptr;
        const bool bare_point = mark != end && *mark == '.' && (mark + 1 == stop || !is_digit(mark[1]));
        if (stop != end || bare_point) fail(offset, "expected a number");
        if (!std::isinf(number)) return number;
        fail_at(text_, offset, fmt::format("{} is past the range of a double", abbreviated(token)), errc::limit);
    }

    /// The string whose opening quote is at `offset`, and which ends within `span` bytes. It lasts until the next.
    std::string_view unescape(std::size_t offset, std::size_t span) {
        std::string_view raw = text_.substr(offset + 1, span - 1);
        raw = raw.substr(0, raw.rfind('"'));
        if (raw.find('\\') == std::string_view::npos) return raw;

        // Lone surrogates from \udc80 to \udcff stand for bytes. The other escapes are checked here to name the place.
        escaped_.clear();
        for (std::size_t at = 0; at < raw.size();) {
            const std::size_t length = raw[at] == '\\' ? escape_length(raw.substr(at), offset + 1 + at) : 1;
            const unsigned unit = length == 6 ? code_unit(raw.substr(at)) : 0;
            if (stands_for_byte(unit)) {
                escaped_ += static_cast<char>(unit & 0xFF);
            } else {
                escaped_ += raw.substr(at, length);
            }
            at += length;
        }
        escaped_.append(simdjson::SIMDJSON_PADDING, '"');
        unescaped_.resize(escaped_.size());
        std::uint8_t* out = unescaped_.data();
        return simdjson_.unescape(ondemand::raw_json_string(reinterpret_cast<std::uint8_t*>(escaped_.data())), out);
    }

    static bool stands_for_byte(unsigned unit) { return unit >= 0xDC80 && unit <= 0xDCFF; }

    std::size_t escape_length(std::string_view rest, std::size_t offset) const {
        if (std::string_view("\"\\/bfnrt").find(rest[1]) != std::string_view::npos) return 2;
        const unsigned unit = code_unit(rest);
        if (unit == 0 && !rest.starts_with("\\u0000")) {
            fail_at(text_, offset,
                    rest[1] == 'u' ? "expected four hexadecimal digits after \\u"
                                   : "unknown escape in a string; a backslash is written \\\\");
        }
        if (unit < 0xD800 || unit > 0xDFFF || stands_for_byte(unit)) return 6;
        if (unit < 0xDC00 && (code_unit(rest.substr(6)) & 0xFC00) == 0xDC00) return 12;
        fail_at(text_, offset, fmt::format("{} is half of a surrogate pair, and so no character", rest.substr(0, 6)));
    }

    std::size_t offset_of(const char* place) const { return static_cast<std::size_t>(place - wrapped_.data() - 1); }

    /// Where simdjson's next token is or, after a failure, the token that it failed on.
    std::size_t ahead() {
        const char* place = nullptr;
        return document_.current_location().get(place) ? text_.size() + 2 : offset_of(place);
    }

    [[noreturn]] void fail_here(std::string_view expectation) { fail(ahead(), expectation); }

    [[noreturn]] void fail(std::size_t offset, std::string_view expectation) const {
        fail_at_token(text_, offset, expectation);
    }

    tenure::json::parse_options settings_;
    simdjson::padded_string wrapped_;
    std::string_view text_;
    ondemand::parser simdjson_;
    ondemand::document document_;
    std::vector<container> open_;
    std::vector<value> read_;
    std::string escaped_;
    std::vector<std::uint8_t> unescaped_;
};

}  // namespace
}  // namespace tenure::detail::json

tenure::value tenure::json::parse(std::string_view text, const parse_options& settings) {
    return detail::json::parser(detail::json::utf8_body(text), settings).parse();
}

tenure::value tenure::json::parse_and_free(std::string text, const parse_options& settings) {
    detail::json::parser reading(detail::json::utf8_body(text), settings);
    std::string().swap(text);
    return reading.parse();
}
