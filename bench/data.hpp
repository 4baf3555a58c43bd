// What the workloads store. It is all made from numbers, so that a check can make it again.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bench {

/// Cheap enough to call inside a timed loop, and the same sequence every time.
class Random {
public:
    std::uint32_t below(std::uint64_t bound) {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<std::uint32_t>(((state_ >> 32) * bound) >> 32);
    }

private:
    std::uint64_t state_ = 1;
};

/// A fixed text that ends in a number.
template <std::size_t Size>
class Label {
public:
    Label(std::string_view prefix, std::uint32_t number) {
        prefix.copy(bytes_.data(), Size - 8);
        for (std::size_t i = 0; i < 8; ++i) bytes_[Size - 1 - i] = "0123456789abcdef"[(number >> (4 * i)) & 15];
    }
    operator std::string_view() const { return {bytes_.data(), Size}; }

private:
    std::array<char, Size> bytes_;
};

inline Label<23> name_of(std::uint32_t record) { return {"measuring post ", record}; }
inline Label<12> key_of(std::uint32_t entry) { return {"key:", entry}; }

struct RecordView {
    std::uint64_t id;
    double x, y, z;
    std::string_view name;
};

inline RecordView new_record(std::uint32_t id, std::string_view name) {
    return {id, 1.0 * id, 0.5 * id, 2.0 * id, name};
}

/// Between `shortest` and `longest` (at most 1000) random letters.
std::string_view random_text(Random& random, std::size_t shortest, std::size_t longest);

/// The digest of a collection is the sum of these over its members, so their order does not matter.
std::uint64_t digest(const RecordView& record);
std::uint64_t digest(std::string_view key, std::string_view text);

}  // namespace bench
