// A value as text for people. Exact JSON in and out is the business of tenure::json.

#include <ostream>
#include <tenure/value.hpp>
#include <vector>

#include "core/formatted.hpp"

namespace tenure {
namespace {

class printer {
public:
    std::string print(const value& root) && {
        open(root);
        while (!unfinished_.empty()) step();
        return std::move(text_);
    }

private:
    struct container {
        const value* whole;
        std::size_t printed = 0;
        value::object::const_iterator next{};
    };

    void quote(std::string_view text) { text_ += detail::formatted("{:?}", text); }

    void open(const value& shown) {
        if (shown.is_array()) {
            text_ += '[';
            unfinished_.push_back({&shown});
        } else if (shown.is_object()) {
            text_ += '{';
            unfinished_.push_back({&shown, 0, shown.as_object().begin()});
        } else if (shown.is_string()) {
            quote(shown.as_string());
        } else if (shown.is_integer()) {
            text_ += to_string(shown.as_integer());
        } else if (shown.is_double()) {
            const std::string number = detail::formatted("{}", shown.as_double());
            text_ += number;
            if (number.find_first_not_of("-0123456789") == std::string::npos) text_ += ".0";
        } else {
            text_ += shown.is_null() ? "null" : shown.as_bool() ? "true" : "false";
        }
    }

    void step() {
        container& top = unfinished_.back();
        const bool is_array = top.whole->is_array();
        if (top.printed == (is_array ? top.whole->as_array().size() : top.whole->as_object().size())) {
            text_ += is_array ? ']' : '}';
            return unfinished_.pop_back();
        }
        if (top.printed++ != 0) text_ += ',';
        if (is_array) return open((*top.whole)[top.printed - 1]);
        const auto& [key, member] = *top.next++;
        quote(key);
        text_ += ':';
        open(member);
    }

    std::string text_;
    std::vector<container> unfinished_;
};

}  // namespace

std::string to_string(const value& shown) { return printer().print(shown); }

std::ostream& operator<<(std::ostream& out, const value& shown) { return out << to_string(shown); }

}  // namespace tenure
