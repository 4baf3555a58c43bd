#pragma once

#include <chrono>
#include <tenure/core/cipher.hpp>

#include "crypto/secret.hpp"

namespace tenure::crypto {

/// XChaCha20-Poly1305 for seals and HMAC-SHA-512-256 for headers, each under its own subkey of the file key.
class sodium_cipher final : public detail::file_cipher {
public:
    explicit sodium_cipher(const secret& file_key);

    [[nodiscard]] const unsigned char* file_key() const noexcept { return keys_.data(); }

    void seal(std::span<std::byte> text, std::span<const std::byte> context,
              std::span<std::byte, detail::seal_bytes> seal) const noexcept override;
    [[nodiscard]] bool open(std::span<const std::byte> text, std::span<const std::byte> context,
                            std::span<const std::byte, detail::seal_bytes> seal,
                            std::byte* plain) const noexcept override;
    [[nodiscard]] detail::header_mac sign(std::span<const std::byte> bytes) const noexcept override;
    [[nodiscard]] bool verify(std::span<const std::byte> bytes, const detail::header_mac& mac) const noexcept override;

private:
    enum subkey : std::size_t { sealing = 1, signing = 2 };
    [[nodiscard]] unsigned char* key_for(subkey use) const noexcept { return keys_.data() + use * key::size_bytes; }
    void take_nonce(std::byte* nonce) const noexcept;

    secret keys_{3 * key::size_bytes};

    // Asking the system for each nonce would cost more than the rest of a small commit.
    mutable std::array<std::byte, 256 * detail::nonce_bytes> nonces_{};
    mutable std::size_t nonces_left_ = 0;
    mutable std::chrono::steady_clock::time_point nonces_expire_{};
};

}  // namespace tenure::crypto
