#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <tenure/json/text.hpp>

namespace tenure::detail::json {

/// Whether a string could stand where a number does. If so, a number that is spelled as a string needs its mark.
enum class position { typed, dynamic };

/// Lays out JSON tokens, and hands them to a stream, if there is one, whenever enough have gathered.
class writer {
public:
    explicit writer(const tenure::json::dump_options& settings, std::ostream* out = nullptr)
        : settings_(settings), out_(out) {}

    [[nodiscard]] const tenure::json::dump_options& settings() const noexcept { return settings_; }

    void open(char bracket);
    void close(char bracket);
    void key(std::string_view name);

    void null() { word("null"); }
    void boolean(bool truth) { word(truth ? "true" : "false"); }
    void text(std::string_view bytes);
    void number(std::int64_t whole);
    void number(std::uint64_t whole);
    void number(const integer& whole, position where);
    void number(double floating, position where);
    void number(float floating);

    /// What no stream has taken.
    std::string finish();

private:
    void start_value();
    void new_line();
    void flush();
    void word(std::string_view token);
    void floating_word(std::string_view token);
    void spelled_number(std::string_view spelling, position where);
    void quote(std::string_view bytes, std::string_view colour);
    void paint(std::string_view colour);
    void escape(std::string_view bytes);
    void escape_unit(unsigned unit);

    tenure::json::dump_options settings_;
    std::ostream* out_;
    std::string buffer_;
    std::size_t depth_ = 0;
    enum class last { opening, key, value } last_ = last::key;
};

}  // namespace tenure::detail::json
