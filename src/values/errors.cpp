// The exceptions that the standard containers would throw.

#include <stdexcept>
#include <tenure/detail/native.hpp>

#include "core/formatted.hpp"

namespace tenure::detail {

void throw_bad_index(const char* container, std::size_t index, std::size_t size) {
    throw std::out_of_range(formatted("tenure: index {} is out of range for a {} of size {}", index, container, size));
}

void throw_missing_key() { throw std::out_of_range("tenure: the map has no such key"); }

}  // namespace tenure::detail
