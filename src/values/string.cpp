#include <functional>
#include <ostream>
#include <tenure/string.hpp>

namespace tenure {

// Inline, the bytes after the text are zeros, as they are in its slot.
void string::construct(std::string_view text) {
    become_empty();
    if (text.size() <= max_inline) {
        set_last_byte(static_cast<unsigned char>(max_inline - text.size()));
    } else {
        adopt(detail::allocate_bytes(text.size(), text.size()));
        data()[text.size()] = '\0';
    }
    text.copy(data(), text.size());
}

void string::splice(size_type position, size_type count, std::string_view text) {
    const std::string_view old = view();
    if (position > old.size()) detail::throw_bad_index("string", position, old.size());
    count = std::min(count, old.size() - position);
    const size_type new_size = old.size() - count + text.size();
    if (!is_long() || new_size <= max_inline || detail::overlap(text, old)) {
        string joined(new_size, '\0');
        old.copy(joined.data(), position);
        text.copy(joined.data() + position, text.size());
        old.copy(joined.data() + position + text.size(), npos, position + count);
        return swap(joined);
    }
    if (text.size() > count) open_gap(block_, detail::byte_layout, position + count, text.size() - count);
    if (text.size() < count) close_gap(block_, detail::byte_layout, position + text.size(), count - text.size());
    text.copy(data() + position, text.size());
}

void string::resize(size_type count, char character) {
    const size_type old_size = size();
    if (count < old_size) return splice(count, npos, {});
    if (count <= max_inline) {
        set_last_byte(static_cast<unsigned char>(max_inline - count));
    } else if (is_long()) {
        open_gap(block_, detail::byte_layout, old_size, count - old_size);
    } else {
        detail::block* text = detail::allocate_bytes(count, count);
        std::memcpy(bytes_of(text), inline_, old_size);
        bytes_of(text)[count] = std::byte{0};
        adopt(text);
    }
    std::memset(data() + old_size, character, count - old_size);
}

void string::reserve(size_type capacity) {
    if (is_long() && capacity > block_->capacity) reallocate(block_, detail::byte_layout, capacity);
}

std::ostream& operator<<(std::ostream& out, const string& text) { return out << text.view(); }

namespace detail {

bool overlap(std::string_view one, std::string_view other) noexcept {
    const std::less<> before;
    return before(one.data(), other.data() + other.size()) && before(other.data(), one.data() + one.size());
}

constinit const block_type stored<string>::target{
    block_role::text, &byte_layout, &byte_slot, nullptr, nullptr, [](const block_type&) { return name_of(&describe); }};

void stored<string>::decode(string& text, const std::byte* slot, loader& source) {
    if (!text.empty()) text.clear();
    if (*slot != allocated_string_tag) {
        const auto size = static_cast<unsigned char>(*slot);
        if (size > max_inline_text) source.refuse(slot);
        source.require_zeros(slot + tag_stride + size, slot + stride);
        std::memcpy(text.inline_, slot + tag_stride, max_inline_text);
        return text.set_last_byte(static_cast<unsigned char>(string::max_inline - size));
    }
    source.require_zeros(slot + tag_stride + pointer_stride, slot + stride);
    block* const claimed = source.claim(slot + tag_stride, target);
    text.adopt(claimed);
    if (claimed->count <= max_inline_text) source.refuse(slot);
    bytes_of(claimed)[claimed->count] = std::byte{0};
}

const description& stored<string>::describe() {
    static constexpr description type{kind::string, stride};
    return type;
}

}  // namespace detail
}  // namespace tenure
