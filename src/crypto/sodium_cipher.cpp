#include "crypto/sodium_cipher.hpp"

#include <sodium.h>

#include <algorithm>

namespace tenure::crypto {

using detail::nonce_bytes;
using detail::seal_bytes;

static_assert(crypto_aead_xchacha20poly1305_ietf_KEYBYTES == key::size_bytes &&
              crypto_aead_xchacha20poly1305_ietf_NPUBBYTES == nonce_bytes &&
              crypto_aead_xchacha20poly1305_ietf_ABYTES == sizeof(detail::seal_tag));
static_assert(crypto_auth_KEYBYTES == key::size_bytes && crypto_auth_BYTES == sizeof(detail::header_mac));
static_assert(crypto_kdf_KEYBYTES == key::size_bytes);

sodium_cipher::sodium_cipher(const secret& file_key) {
    std::copy_n(file_key.data(), key::size_bytes, keys_.data());
    for (const subkey use : {sealing, signing}) {
        crypto_kdf_derive_from_key(key_for(use), key::size_bytes, use, "tenure-1", file_key.data());
    }
}

// They expire, so that the clones of a virtual machine whose writer was at rest do not go on with the same ones.
void sodium_cipher::take_nonce(std::byte* nonce) const noexcept {
    const auto now = std::chrono::steady_clock::now();
    if (nonces_left_ == 0 || now > nonces_expire_) {
        nonces_left_ = now > nonces_expire_ ? 2 : nonces_.size() / nonce_bytes;
        nonces_expire_ = now + std::chrono::milliseconds(1);
        std::array<unsigned char, randombytes_SEEDBYTES> seed{};
        randombytes_buf(seed.data(), seed.size());
        randombytes_buf_deterministic(nonces_.data(), nonces_left_ * nonce_bytes, seed.data());
    }
    std::copy_n(&nonces_[--nonces_left_ * nonce_bytes], nonce_bytes, nonce);
}

void sodium_cipher::seal(std::span<std::byte> text, std::span<const std::byte> context,
                         std::span<std::byte, seal_bytes> seal) const noexcept {
    take_nonce(seal.data());
    crypto_aead_xchacha20poly1305_ietf_encrypt_detached(raw(text.data()), raw(&seal[nonce_bytes]), nullptr,
                                                        raw(text.data()), text.size(), raw(context.data()),
                                                        context.size(), nullptr, raw(seal.data()), key_for(sealing));
}

bool sodium_cipher::open(std::span<const std::byte> text, std::span<const std::byte> context,
                         std::span<const std::byte, seal_bytes> seal, std::byte* plain) const noexcept {
    return crypto_aead_xchacha20poly1305_ietf_decrypt_detached(raw(plain), nullptr, raw(text.data()), text.size(),
                                                               raw(&seal[nonce_bytes]), raw(context.data()),
                                                               context.size(), raw(seal.data()), key_for(sealing)) == 0;
}

detail::header_mac sodium_cipher::sign(std::span<const std::byte> bytes) const noexcept {
    detail::header_mac mac;
    crypto_auth(raw(mac.data()), raw(bytes.data()), bytes.size(), key_for(signing));
    return mac;
}

bool sodium_cipher::verify(std::span<const std::byte> bytes, const detail::header_mac& mac) const noexcept {
    return crypto_auth_verify(raw(mac.data()), raw(bytes.data()), bytes.size(), key_for(signing)) == 0;
}

}  // namespace tenure::crypto
