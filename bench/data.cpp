#include "data.hpp"

#include <functional>
#include <string>

namespace bench {
namespace {

constexpr std::size_t text_starts = 8192;

const std::string letters = [] {
    Random random;
    std::string text(text_starts + 1000, ' ');
    for (char& letter : text) letter = static_cast<char>('a' + random.below(26));
    return text;
}();

template <class... Parts>
std::uint64_t hash(const Parts&... parts) {
    std::uint64_t sum = 0;
    ((sum = (sum ^ (sum >> 29) ^ std::hash<Parts>{}(parts)) * 0x9E3779B97F4A7C15U), ...);
    return sum;
}

}  // namespace

std::string_view random_text(Random& random, std::size_t shortest, std::size_t longest) {
    const std::size_t start = random.below(text_starts);
    return {letters.data() + start, shortest + random.below(longest - shortest + 1)};
}

std::uint64_t digest(const RecordView& record) { return hash(record.id, record.x, record.y, record.z, record.name); }

std::uint64_t digest(std::string_view key, std::string_view text) { return hash(key, text); }

}  // namespace bench
