#pragma once

#include <array>

#include "dynamic/access.hpp"

namespace tenure::detail {

/// Values of a run-time type that are in no file, as a C++ temporary is. They start as zeros.
class plain_values {
public:
    explicit plain_values(const runtime_type& type, std::size_t count = 1);
    plain_values(const plain_values&) = delete;
    plain_values& operator=(const plain_values&) = delete;
    ~plain_values() { destroy(type_.slot->native, get(), count_); }

    [[nodiscard]] std::byte* get() noexcept { return large_.empty() ? small_.data() : large_.data(); }
    [[nodiscard]] incoming all() noexcept { return {get(), nullptr, count_}; }

    /// Makes a tagged value hold the zero of the alternative with this tag; for a box or shared, gives it a zero
    /// target.
    plain_values& fill(std::size_t tag = 1);
    /// Makes the zero at its start, which is a `part`, a copy. Within a file the copy keeps its shared targets.
    plain_values& copy(const runtime_type& part, const view& source) {
        copy_to(get(), part, source);
        return *this;
    }
    /// The same for any zero of that type.
    static void copy_to(std::byte* zero, const runtime_type& type, const view& source);

private:
    const runtime_type& type_;
    std::size_t count_;
    alignas(std::max_align_t) std::array<std::byte, 128> small_;
    std::vector<std::byte> large_;
};

}  // namespace tenure::detail
