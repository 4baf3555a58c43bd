#pragma once

#include "heap/decoder.hpp"
#include "packed/packed_value.hpp"

namespace tenure::detail {

/// Makes the blocks of one packed value or key. Each has the id that it has there.
class unpacker final : public decoder {
public:
    unpacker(const unpacked& value, std::string_view file_name) noexcept : value_(value), file_name_(file_name) {}

    block* claim(const std::byte* pointer, const block_type& type) override;
    block* claim_weak(const std::byte* pointer, const block_type& type) override { return claim(pointer, type); }
    [[noreturn]] void refuse(const std::byte* slot, const char* problem) override;

private:
    const unpacked& value_;
    std::string_view file_name_;
    std::uint64_t claimed_first_ = 0;
    std::vector<bool> claimed_rest_;
};

}  // namespace tenure::detail
