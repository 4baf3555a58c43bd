#pragma once

#include <compare>
#include <cstring>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <tenure/core/bytes.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/core/map_index.hpp>
#include <tenure/detail/stored.hpp>
#include <tenure/detail/text.hpp>

namespace tenure {

/// Bytes in any encoding, with the usual members of `std::string`. Up to 15 sit inline; more take one allocation.
/// An edit moves the shorter side of the text.
class TENURE_API string {
public:
    using value_type = char;
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using reference = char&;
    using const_reference = const char&;
    using iterator = char*;
    using const_iterator = const char*;
    static constexpr size_type npos = std::string_view::npos;

    string() noexcept { become_empty(); }
    string(std::string_view text) { construct(text); }
    string(const char* text) : string(std::string_view(text)) {}
    string(const std::string& text) : string(std::string_view(text)) {}
    string(std::nullptr_t) = delete;
    string(const char* text, size_type count) : string(std::string_view(text, count)) {}
    string(size_type count, char character) : string() { resize(count, character); }
    string(std::initializer_list<char> characters) : string(characters.begin(), characters.size()) {}
    template <std::input_iterator Iterator>
    string(Iterator first, Iterator last) : string(std::string(first, last)) {}
    /// `{"a", "b"}` would be taken for the two ends of one text.
    template <std::size_t FirstSize, std::size_t LastSize>
    string(const char (&first)[FirstSize], const char (&last)[LastSize]) = delete;
    string(const string& other) : string(other.view()) {}
    string(string&& other) noexcept {
        std::memcpy(inline_, other.inline_, sizeof inline_);
        other.become_empty();
    }
    string& operator=(string&& other) noexcept {
        string(std::move(other)).swap(*this);
        return *this;
    }
    template <class = void>
    string& operator=(string copy) {
        swap(copy);
        return *this;
    }
    void operator=(const string&) volatile = delete;  // See detail/arguments.hpp.
    ~string() {
        if (is_long()) detail::destroy_block(block_, detail::byte_layout);
    }

    [[nodiscard]] std::string_view view() const noexcept { return {data(), size()}; }
    operator std::string_view() const noexcept { return view(); }
    operator std::string() const { return std::string(view()); }

    [[nodiscard]] size_type size() const noexcept { return is_long() ? block_->count : max_inline - last_byte(); }
    [[nodiscard]] size_type length() const noexcept { return size(); }
    [[nodiscard]] size_type capacity() const noexcept { return is_long() ? block_->capacity : max_inline; }
    [[nodiscard]] bool empty() const noexcept { return last_byte() == max_inline; }
    [[nodiscard]] char* data() noexcept { return is_long() ? reinterpret_cast<char*>(bytes_of(block_)) : inline_; }
    [[nodiscard]] const char* data() const noexcept { return const_cast<string*>(this)->data(); }
    [[nodiscard]] const char* c_str() const noexcept { return data(); }

    iterator begin() noexcept { return data(); }
    iterator end() noexcept { return data() + size(); }
    [[nodiscard]] const_iterator begin() const noexcept { return data(); }
    [[nodiscard]] const_iterator end() const noexcept { return data() + size(); }
    [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
    [[nodiscard]] const_iterator cend() const noexcept { return end(); }
    auto rbegin() noexcept { return std::reverse_iterator(end()); }
    auto rend() noexcept { return std::reverse_iterator(begin()); }
    [[nodiscard]] auto crbegin() const noexcept { return std::reverse_iterator(end()); }
    [[nodiscard]] auto crend() const noexcept { return std::reverse_iterator(begin()); }
    [[nodiscard]] auto rbegin() const noexcept { return std::reverse_iterator(end()); }
    [[nodiscard]] auto rend() const noexcept { return std::reverse_iterator(begin()); }

    char& operator[](size_type index) noexcept { return data()[index]; }
    const char& operator[](size_type index) const noexcept { return data()[index]; }
    char& at(size_type index) { return const_cast<char&>(view().at(index)); }
    [[nodiscard]] const char& at(size_type index) const { return view().at(index); }
    char& front() noexcept { return *begin(); }
    char& back() noexcept { return end()[-1]; }
    [[nodiscard]] const char& front() const noexcept { return *begin(); }
    [[nodiscard]] const char& back() const noexcept { return end()[-1]; }

    /// These take what the same members of `std::string_view` do.
    [[nodiscard]] size_type find(const auto&... what) const { return view().find(what...); }
    [[nodiscard]] size_type rfind(const auto&... what) const { return view().rfind(what...); }
    [[nodiscard]] size_type find_first_of(const auto&... what) const { return view().find_first_of(what...); }
    [[nodiscard]] size_type find_last_of(const auto&... what) const { return view().find_last_of(what...); }
    [[nodiscard]] size_type find_first_not_of(const auto&... what) const { return view().find_first_not_of(what...); }
    [[nodiscard]] size_type find_last_not_of(const auto&... what) const { return view().find_last_not_of(what...); }
    [[nodiscard]] int compare(const auto&... what) const { return view().compare(what...); }
    [[nodiscard]] bool starts_with(const auto& prefix) const { return view().starts_with(prefix); }
    [[nodiscard]] bool ends_with(const auto& suffix) const { return view().ends_with(suffix); }
    [[nodiscard]] bool contains(const auto& what) const { return find(what) != npos; }
    [[nodiscard]] string substr(size_type position = 0, size_type count = npos) const {
        return view().substr(position, count);
    }

    /// `text` is what `std::string::append` takes.
    template <class... Text>
        requires detail::text_arguments<Text...>
    string& replace(size_type position, size_type count, const Text&... text) {
        splice(position, count, detail::text_from(text...));
        return *this;
    }
    string& assign(const auto&... text) { return replace(0, npos, text...); }
    string& append(const auto&... text) { return replace(size(), 0, text...); }
    string& insert(size_type position, const auto&... text) { return replace(position, 0, text...); }
    string& erase(size_type position = 0, size_type count = npos) { return replace(position, count, ""); }
    template <std::contiguous_iterator First, std::contiguous_iterator Last>
    string& replace(First first, Last last, const auto&... text) {
        return replace(static_cast<size_type>(first - data()), static_cast<size_type>(last - first), text...);
    }
    template <std::contiguous_iterator Iterator>
    iterator insert(Iterator before, char character) {
        const auto position = static_cast<size_type>(before - data());
        return insert(position, std::string_view(&character, 1)).begin() + position;
    }
    template <std::contiguous_iterator First, std::contiguous_iterator Last>
    iterator erase(First first, Last last) {
        const auto position = static_cast<size_type>(first - data());
        return erase(position, static_cast<size_type>(last - first)).begin() + position;
    }
    template <std::contiguous_iterator Iterator>
    iterator erase(Iterator erased) {
        return erase(erased, erased + 1);
    }
    string& operator+=(std::string_view text) { return append(text); }
    string& operator+=(char character) { return append(std::string_view(&character, 1)); }
    void push_back(char character) { *this += character; }
    void pop_back() { erase(size() - 1); }
    void resize(size_type count, char character = '\0');
    /// It has an effect only on a text that is already too long to sit inline.
    void reserve(size_type capacity);
    void clear() noexcept { *this = string(); }
    void swap(string& other) noexcept {
        char bytes[sizeof inline_];
        std::memcpy(bytes, inline_, sizeof bytes);
        std::memmove(inline_, other.inline_, sizeof bytes);
        std::memcpy(other.inline_, bytes, sizeof bytes);
    }
    friend void swap(string& left, string& right) noexcept { left.swap(right); }

    friend bool operator==(const string& left, const string& right) noexcept { return left.view() == right.view(); }
    friend auto operator<=>(const string& left, const string& right) noexcept { return left.view() <=> right.view(); }
    template <std::same_as<string> Self, detail::text Text>
        requires(!std::same_as<Text, string>)
    friend bool operator==(const Self& left, const Text& right) noexcept {
        return left.view() == std::string_view(right);
    }
    template <std::same_as<string> Self, detail::text Text>
        requires(!std::same_as<Text, string>)
    friend auto operator<=>(const Self& left, const Text& right) noexcept {
        return left.view() <=> std::string_view(right);
    }
    template <class Left, class Right>
        requires(std::same_as<Left, string> || std::same_as<Right, string>) &&
                requires(string sum, const Left& left, const Right& right) { (sum += left) += right; }
    friend string operator+(const Left& left, const Right& right) {
        string sum;
        (sum += left) += right;
        return sum;
    }

private:
    friend struct detail::access;
    friend struct detail::stored<string>;

    // The last byte is what remains of the inline room, which makes it the terminator of a full text; or `long_tag`.
    static constexpr unsigned char max_inline = detail::max_inline_text;
    static constexpr unsigned char long_tag = 0xFF;

    [[nodiscard]] unsigned char last_byte() const noexcept {
        return reinterpret_cast<const unsigned char*>(this)[max_inline];
    }
    [[nodiscard]] bool is_long() const noexcept { return last_byte() == long_tag; }
    void set_last_byte(unsigned char byte) noexcept { reinterpret_cast<unsigned char*>(this)[max_inline] = byte; }
    void become_empty() noexcept {
        std::memset(inline_, 0, sizeof inline_);
        set_last_byte(max_inline);
    }
    void adopt(detail::block* text) noexcept {
        block_ = text;
        set_last_byte(long_tag);
    }
    void construct(std::string_view text);
    void splice(size_type position, size_type count, std::string_view text);

    union {
        detail::block* block_;
        char inline_[max_inline + 1];
    };
};

TENURE_API std::ostream& operator<<(std::ostream& out, const string& text);

namespace detail {

template <>
inline constexpr bool moves_as_bytes<string> = true;

template <>
struct TENURE_API stored<string> : stored_leaf {
    static constexpr makeup made_of = makeup::text;
    static constexpr std::uint32_t stride = string_stride;
    static constexpr bool owns = true, is_key = true;
    static const block_type target;

    static const block* long_text(const string& text) noexcept { return text.is_long() ? text.block_ : nullptr; }
    static void each_owned(string& text, owned_visitor& visitor) {
        if (text.is_long()) visitor.visit(text.block_, target);
    }
    static void encode(const string& text, std::byte* slot) noexcept {
        std::memset(slot, 0, stride);
        if (text.is_long()) {
            *slot = allocated_string_tag;
            store_little(slot + tag_stride, text.block_->id);
        } else {
            *slot = static_cast<std::byte>(text.size());
            std::memcpy(slot + tag_stride, text.inline_, max_inline_text);
        }
    }
    static void decode(string& text, const std::byte* slot, loader& source);
    static int compare(std::string_view left, std::string_view right) noexcept { return left.compare(right); }
    static std::uint64_t hash(std::string_view text, std::uint64_t seed) noexcept { return hash_text(text, seed); }
    static const description& describe();
};

}  // namespace detail
}  // namespace tenure

template <>
struct std::hash<tenure::string> : std::hash<std::string_view> {
    using is_transparent = void;
};
