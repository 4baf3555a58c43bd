#include <tenure/guards/string.hpp>

namespace tenure::detail {

void guard_members<string>::splice(std::size_t position, std::size_t count, std::string_view text) const {
    const std::string_view old = **this;
    if (position > old.size()) throw_bad_index("string", position, old.size());
    count = std::min(count, old.size() - position);
    if (old.size() <= max_inline_text || old.size() - count + text.size() <= max_inline_text) {
        return set(string(old.substr(0, position)) + text + old.substr(position + count));
    }
    const std::string copy(overlap(text, old) ? text : std::string_view());
    if (!copy.empty()) text = copy;
    splice_text(place_of(*this), position, count, std::as_bytes(std::span(text)));
}

}  // namespace tenure::detail
