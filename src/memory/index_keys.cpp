// The parts of index keys, as bytes and in messages.

#include <algorithm>
#include <tenure/core/secondary_index.hpp>

#include "core/formatted.hpp"

namespace tenure::detail {

// A zero ends the text, so its own bytes 0 and 1 become 1 1 and 1 2.
void key_writer::text(std::string_view text) {
    for (;;) {
        const auto low = std::ranges::find_if(text, [](char byte) { return static_cast<unsigned char>(byte) <= 1; });
        bytes.append(text.begin(), low);
        if (low == text.end()) return bytes.push_back('\0');
        bytes.append({'\1', static_cast<char>(*low + 1)});
        text = {low + 1, text.end()};
    }
}

void key_writer::magnitude(std::span<const std::byte> digits, bool is_negative) {
    const std::uint64_t flip = is_negative ? ~std::uint64_t{0} : 0;
    word(digits.size() ^ flip, sizeof flip);
    for (std::size_t at = digits.size(); at-- != 0;) word(static_cast<std::uint64_t>(digits[at]) ^ flip, 1);
}

std::string quoted_key(std::string_view text) {
    constexpr std::size_t most_bytes = 200;
    return formatted("{:?}{}", text.substr(0, most_bytes), text.size() > most_bytes ? "..." : "");
}

std::string printed_key(double number) { return formatted("{}", number); }

}  // namespace tenure::detail
