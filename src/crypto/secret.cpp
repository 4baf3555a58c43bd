#include "crypto/secret.hpp"

#include <sodium.h>

#include <algorithm>
#include <new>
#include <tenure/core/error.hpp>

namespace tenure::crypto {

secret::secret(std::size_t size) : bytes_(nullptr, sodium_free), size_(size) {
    if (sodium_init() < 0) throw error(errc::io, "", "libsodium cannot be started");
    bytes_.reset(static_cast<unsigned char*>(sodium_malloc(size)));
    if (!bytes_) throw std::bad_alloc();
}

secret::secret(std::span<const std::byte> bytes) : secret(bytes.size()) {
    std::copy_n(raw(bytes.data()), bytes.size(), data());
}

}  // namespace tenure::crypto
