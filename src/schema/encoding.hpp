#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <tenure/schema.hpp>
#include <vector>

namespace tenure::detail {

/// The bytes of a file's first allocation. Equal schemas, and only those, give equal bytes.
std::vector<std::byte> encode_schema(const schema& types);

/// Appends one type of a schema.
void encode_descriptor(const descriptor& type, std::vector<std::byte>& bytes);

/// Throws `errc::newer_format` for an unknown kind, and otherwise `errc::corrupt` or `errc::limit`.
schema decode_schema(std::span<const std::byte> bytes, std::string_view file_name);

}  // namespace tenure::detail
