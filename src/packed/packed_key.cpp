#include "packed/packed_key.hpp"

#include <algorithm>
#include <tenure/core/key_order.hpp>
#include <tenure/detail/stored_on_disk.hpp>

#include "schema/layout.hpp"
#include "values/description.hpp"

namespace tenure::detail {
namespace {

using part_kind = key_format::of;

// Within a text that more follows, a zero is followed by one of these.
constexpr char zero_in_text = '\xFF', end_of_text = '\0';

void add_key_parts(const schema& types, const descriptor& type, std::uint32_t offset, key_format& to) {
    if (type.members.empty()) {
        if (type.kind == kind::unit || shape_of(type.kind) == shape::sequence) return;
        const part_kind what = type.kind == kind::signed_integer ? part_kind::whole
                               : type.kind == kind::floating     ? part_kind::floating
                               : type.kind == kind::string       ? part_kind::text
                               : type.kind == kind::integer      ? part_kind::integer
                                                                 : part_kind::natural;
        return to.parts.push_back({what, offset, type.stride});
    }
    for (const member& part : type.members) {
        for (std::uint32_t at = 0; at < (type.kind == kind::array ? type.length : 1); ++at)
            add_key_parts(types, types[part.type], offset + part.offset + at * types[part.type].stride, to);
    }
}

constexpr std::uint64_t sign_bit(std::uint32_t width_bytes) noexcept {
    return std::uint64_t{1} << (8 * width_bytes - 1);
}

std::string_view take_bytes(std::string_view& rest, std::size_t count, std::string_view file_name) {
    if (count > rest.size()) refuse_packed(file_name, "a key");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
}

std::uint64_t rank_of(const key_format::part& number, const std::byte* slot) noexcept {
    std::array<std::byte, sizeof(std::uint64_t)> wide{};
    std::copy_n(slot, number.width_bytes, wide.data());
    const auto bits = load_little<std::uint64_t>(wide.data());
    if (number.what == part_kind::whole) return bits ^ sign_bit(number.width_bytes);
    if (number.what == part_kind::natural) return bits;
    return number.width_bytes == sizeof(float) ? floating_rank(static_cast<std::uint32_t>(bits)) : floating_rank(bits);
}

/// The highest rank gives a NaN.
std::uint64_t bits_of_rank(const key_format::part& number, std::uint64_t rank) noexcept {
    const std::uint64_t sign = sign_bit(number.width_bytes);
    if (number.what != part_kind::floating) return number.what == part_kind::whole ? rank ^ sign : rank;
    return rank >= sign ? rank - sign : sign | (sign - rank);
}

void append_text(std::string& out, std::string_view text) {
    for (const char letter : text) {
        out.push_back(letter);
        if (letter == '\0') out.push_back(zero_in_text);
    }
    out.append({'\0', end_of_text});
}

// A longer negative number is a smaller one, so all that follows the sign is inverted.
void append_integer(std::string& out, const std::byte* slot, const allocation_source& source) {
    std::array<std::byte, sizeof(std::uint64_t)> small{};
    std::span<const std::byte> digits = small;
    bool is_negative = load_little<integer_tag>(slot) == integer_tag::negative;
    if (load_little<integer_tag>(slot) == integer_tag::word) {
        const whole_number number = whole_number::from_bits(load_little<std::uint64_t>(slot + tag_stride), true);
        is_negative = number.negative;
        store_little(small.data(), number.magnitude);
        while (!digits.empty() && digits.back() == std::byte{0}) digits = digits.first(digits.size() - 1);
    } else {
        digits = source.bytes(load_little<allocation_id>(slot + tag_stride));
    }
    out.push_back(is_negative ? '\0' : '\1');
    append_big_endian(out, is_negative ? ~digits.size() : digits.size(), sizeof(std::uint32_t));
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit)
        out.push_back(static_cast<char>(is_negative ? ~*digit : *digit));
}

}  // namespace

key_format key_format_of(const schema& types, type_id type) {
    if (types[type].stride > max_key_bytes) refuse_past_limit(types[type], max_key_bytes, "bytes in a disk_map's key");
    key_format format{.parts = {}, .stride = types[type].stride};
    add_key_parts(types, types[type], 0, format);
    return format;
}

key_format key_format_of(description_source type) {
    const schema types = describe(type).types;
    return key_format_of(types, types.root());
}

std::string pack_key_slot(const key_format& format, const std::byte* slot, const allocation_source& source) {
    std::string out;
    for (const key_format::part& part : format.parts) {
        if (part.what == part_kind::integer) {
            append_integer(out, slot + part.offset, source);
        } else if (part.what != part_kind::text) {
            append_big_endian(out, rank_of(part, slot + part.offset), part.width_bytes);
        } else if (&part == &format.parts.back()) {
            out += text_in(slot + part.offset, source);
        } else {
            append_text(out, text_in(slot + part.offset, source));
        }
    }
    return out;
}

unpacked::unpacked(const packed_view& key, const key_format& format) : file_name_(key.file_name), slot_(format.stride) {
    std::string_view rest = key.bytes;
    for (const key_format::part& part : format.parts) {
        std::byte* const slot = &slot_.get()[part.offset];
        // The allocations point into it, so it must never move.
        if (part.what >= part_kind::text) texts_.reserve(key.bytes.size());
        if (part.what == part_kind::integer) {
            unpack_integer(rest, slot);
        } else if (part.what == part_kind::text) {
            unpack_text(rest, &part == &format.parts.back(), slot);
        } else {
            std::uint64_t bits = bits_of_rank(part, big_endian_in(take_bytes(rest, part.width_bytes, file_name_)));
            for (std::uint32_t at = 0; at < part.width_bytes; ++at, bits >>= 8) slot[at] = static_cast<std::byte>(bits);
        }
    }
    if (!rest.empty()) refuse_packed(file_name_, "a key");
}

void unpacked::unpack_text(std::string_view& rest, bool is_last, std::byte* slot) {
    const std::size_t start = texts_.size();
    if (is_last) texts_ += std::exchange(rest, {});
    for (bool has_ended = is_last; !has_ended;) {
        texts_ += take_bytes(rest, rest.find('\0'), file_name_);
        has_ended = take_bytes(rest, 2, file_name_)[1] == end_of_text;
        if (!has_ended) texts_.push_back('\0');
    }
    const std::span<const std::byte> text = bytes_in(texts_).subspan(start);
    if (text.size() > max_inline_text) {
        *slot = allocated_string_tag;
        return store_little(slot + tag_stride, add(text));
    }
    *slot = static_cast<std::byte>(text.size());
    std::ranges::copy(text, slot + tag_stride);
}

void unpacked::unpack_integer(std::string_view& rest, std::byte* slot) {
    const bool is_negative = take_bytes(rest, 1, file_name_)[0] == '\0';
    const auto count = static_cast<std::uint32_t>(big_endian_in(take_bytes(rest, sizeof(std::uint32_t), file_name_)));
    const std::string_view ordered = take_bytes(rest, is_negative ? ~count : count, file_name_);
    const std::size_t start = texts_.size();
    for (auto digit = ordered.rbegin(); digit != ordered.rend(); ++digit)
        texts_.push_back(is_negative ? static_cast<char>(~*digit) : *digit);
    const std::span<const std::byte> digits = bytes_in(texts_).subspan(start);

    if (std::array<std::byte, sizeof(std::uint64_t)> small{}; digits.size() <= small.size()) {
        std::ranges::copy(digits, small.begin());
        const whole_number number{is_negative, load_little<std::uint64_t>(small.data())};
        if (number.fits(kind::signed_integer, sizeof(std::int64_t)))
            return store_little(slot + tag_stride, number.bits());
    }
    store_little(slot, is_negative ? integer_tag::negative : integer_tag::positive);
    store_little(slot + tag_stride, add(digits));
}

}  // namespace tenure::detail
