#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace tenure::crypto {

/// Bytes between guard pages, which are kept out of swap and core dumps where the system allows, and wiped at the end.
class secret {
public:
    /// It also starts libsodium.
    explicit secret(std::size_t size);
    explicit secret(std::span<const std::byte> bytes);

    [[nodiscard]] unsigned char* data() const noexcept { return bytes_.get(); }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

private:
    std::unique_ptr<unsigned char, void (*)(void*)> bytes_;
    std::size_t size_;
};

/// As libsodium takes them.
inline unsigned char* raw(std::byte* bytes) noexcept { return reinterpret_cast<unsigned char*>(bytes); }
inline const unsigned char* raw(const std::byte* bytes) noexcept {
    return reinterpret_cast<const unsigned char*>(bytes);
}

}  // namespace tenure::crypto
