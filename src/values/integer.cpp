// An integer's two tiers, and its slot.
#include <algorithm>
#include <ostream>
#include <stdexcept>
#include <tenure/core/bytes.hpp>
#include <tenure/core/map_index.hpp>
#include <tenure/integer.hpp>

namespace tenure {
namespace {

using detail::integer_access;

std::span<const std::byte> without_high_zeros(std::span<const std::byte> magnitude) noexcept {
    while (!magnitude.empty() && magnitude.back() == std::byte{0}) magnitude = magnitude.first(magnitude.size() - 1);
    return magnitude;
}

std::uint64_t low_word(std::span<const std::byte> magnitude) noexcept {
    std::array<std::byte, sizeof(std::uint64_t)> word{};
    std::copy_n(magnitude.begin(), std::min(magnitude.size(), word.size()), word.begin());
    return detail::load_little<std::uint64_t>(word.data());
}

bool is_small(bool negative, std::span<const std::byte> magnitude) noexcept {
    const std::uint64_t highest = std::uint64_t{INT64_MAX} + (negative ? 1 : 0);
    return magnitude.size() <= sizeof(std::uint64_t) && low_word(magnitude) <= highest;
}

}  // namespace

void integer::become_unsigned(std::uint64_t number) {
    std::array<std::byte, sizeof number> magnitude;
    detail::store_little(magnitude.data(), number);
    *this = integer_access::make(false, magnitude);
}

std::string integer::magnitude() const {
    std::array<std::byte, sizeof small_> word;
    if (fits_int64()) {
        const auto bits = static_cast<std::uint64_t>(small_);
        detail::store_little(word.data(), small_ < 0 ? 0 - bits : bits);
    }
    const auto bytes = fits_int64() ? without_high_zeros(word) : integer_access::magnitude(*this);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

integer integer::from_magnitude(std::string_view bytes, bool is_negative) {
    return integer_access::make(is_negative, std::as_bytes(std::span(bytes)));
}

void integer::copy_digits(const integer& other) {
    *this = integer_access::make(other.sign() < 0, integer_access::magnitude(other));
}

std::strong_ordering integer::compare_large(const integer& left, const integer& right) noexcept {
    const auto side = [](const integer& number) { return number.fits_int64() ? 0 : number.sign(); };
    if (side(left) != side(right)) return side(left) <=> side(right);
    auto one = integer_access::magnitude(left), other = integer_access::magnitude(right);
    if (left.sign() < 0) std::swap(one, other);
    if (one.size() != other.size()) return one.size() <=> other.size();
    return std::lexicographical_compare_three_way(one.rbegin(), one.rend(), other.rbegin(), other.rend());
}

std::int64_t integer::refuse_int64() const { throw std::out_of_range("tenure: the integer does not fit int64_t"); }

std::ostream& operator<<(std::ostream& out, const integer& number) { return out << number.to_string(); }

namespace detail {

integer integer_access::make(bool negative, std::span<const std::byte> magnitude) {
    magnitude = without_high_zeros(magnitude);
    if (is_small(negative, magnitude)) {
        return static_cast<std::int64_t>(negative ? 0 - low_word(magnitude) : low_word(magnitude));
    }
    integer number;
    number.block_ = allocate_bytes(magnitude.size(), magnitude.size());
    number.tier_ = negative ? integer::tier::negative : integer::tier::positive;
    std::ranges::copy(magnitude, bytes_of(number.block_));
    return number;
}

constinit const block_type stored<integer>::target{
    block_role::text, &byte_layout, &byte_slot, nullptr, nullptr, [](const block_type&) { return name_of(&describe); }};

void stored<integer>::encode(const integer& number, std::byte* slot) noexcept {
    if (number.fits_int64()) {
        store_little(slot, integer_tag::word);
        store_little(slot + tag_stride, number.small_);
    } else {
        store_little(slot, number.sign() > 0 ? integer_tag::positive : integer_tag::negative);
        store_little(slot + tag_stride, static_cast<std::uint64_t>(number.block_->id));
    }
}

void stored<integer>::decode(integer& number, const std::byte* slot, loader& source) {
    const auto tag = load_little<integer_tag>(slot);
    if (tag > integer_tag::negative) source.refuse(slot);
    number = load_little<std::int64_t>(slot + tag_stride);
    if (tag == integer_tag::word) return;
    source.require_zeros(slot + tag_stride + pointer_stride, slot + stride);
    number.block_ = source.claim(slot + tag_stride, target);
    number.tier_ = tag == integer_tag::negative ? integer::tier::negative : integer::tier::positive;
    const auto magnitude = integer_access::magnitude(number);
    if (magnitude.back() == std::byte{0} || is_small(tag == integer_tag::negative, magnitude)) {
        source.refuse(slot);
    }
}

std::uint64_t stored<integer>::hash(const integer& number, std::uint64_t seed) noexcept {
    if (number.fits_int64()) return hash_word(static_cast<std::uint64_t>(number.small_), seed);
    const auto magnitude = integer_access::magnitude(number);
    return hash_text({reinterpret_cast<const char*>(magnitude.data()), magnitude.size()},
                     seed + static_cast<std::uint64_t>(number.tier_));
}

const description& stored<integer>::describe() {
    static constexpr description type{kind::integer, stride};
    return type;
}

}  // namespace detail
}  // namespace tenure
