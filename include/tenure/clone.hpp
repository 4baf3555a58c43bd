#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/detail/stored_declared.hpp>

namespace tenure {

namespace detail {
/// Gives each shared target under the value one copy, and points the value at the copies.
TENURE_API void copy_shared_targets(const slot_type& type, void* value);
}  // namespace detail

/// A copy that shares nothing with the original. Its own `shared` values share, and form cycles, as the original's do.
/// A `weak` follows its target into the copy, if that was copied.
template <class T>
[[nodiscard]] T clone(const T& original) {
    T copy(original);
    detail::copy_shared_targets(detail::slot_type_of<T>, std::addressof(copy));
    return copy;
}

}  // namespace tenure
