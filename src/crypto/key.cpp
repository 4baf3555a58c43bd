// A user's key, and how it wraps a file's. docs/format-encryption.md has the bytes.
#include <sodium.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>

#include "crypto/sodium_cipher.hpp"

namespace tenure::crypto {
namespace {

using detail::wrapped_key;

enum class derivation : std::uint32_t { none = 1, argon2id = 2 };

constexpr std::uint64_t most_memory_kib = 1 << 20, most_work_kib = 4 * most_memory_kib;

enum wrapped_field : std::size_t { passes_at = 4, memory_at = 8, salt_at = 16, nonce_at = 32, file_key_at = 56 };
static_assert(nonce_at - salt_at == crypto_pwhash_SALTBYTES && file_key_at - nonce_at == detail::nonce_bytes &&
              file_key_at + key::size_bytes + sizeof(detail::seal_tag) == sizeof(wrapped_key));

/// How the key that wraps follows from what the user gave. These bytes begin a `wrapped_key`.
struct recipe {
    std::array<std::byte, nonce_at> bytes{};
    friend bool operator==(const recipe&, const recipe&) = default;

    static recipe of(derivation way, std::uint64_t passes = 0, std::uint64_t memory_bytes = 0) noexcept {
        recipe made;
        detail::store_little(made.bytes.data(), static_cast<std::uint32_t>(way));
        detail::store_little(&made.bytes[passes_at], static_cast<std::uint32_t>(passes));
        detail::store_little(&made.bytes[memory_at], memory_bytes >> 10);
        return made;
    }
    [[nodiscard]] derivation way() const noexcept {
        return derivation{detail::load_little<std::uint32_t>(bytes.data())};
    }
    [[nodiscard]] std::uint64_t passes() const noexcept {
        return detail::load_little<std::uint32_t>(&bytes[passes_at]);
    }
    [[nodiscard]] std::uint64_t memory_kib() const noexcept {
        return detail::load_little<std::uint64_t>(&bytes[memory_at]);
    }
};

recipe recipe_for(key::effort wanted) {
    switch (wanted) {
        case key::effort::interactive:
            return recipe::of(derivation::argon2id, crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                              crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE);
        case key::effort::moderate:
            return recipe::of(derivation::argon2id, crypto_pwhash_argon2id_OPSLIMIT_MODERATE,
                              crypto_pwhash_argon2id_MEMLIMIT_MODERATE);
        case key::effort::sensitive:
            return recipe::of(derivation::argon2id, crypto_pwhash_argon2id_OPSLIMIT_SENSITIVE,
                              crypto_pwhash_argon2id_MEMLIMIT_SENSITIVE);
    }
    throw std::invalid_argument("tenure: there is no such key::effort");
}

/// Nothing has vouched for a file's costs by the time that they are paid.
void require_bearable(const recipe& claimed, std::string_view file_name) {
    const std::uint64_t passes = claimed.passes(), memory_kib = claimed.memory_kib();
    if (passes >= crypto_pwhash_argon2id_OPSLIMIT_MIN && memory_kib >= crypto_pwhash_argon2id_MEMLIMIT_MIN >> 10 &&
        memory_kib <= most_memory_kib && passes <= 64 && passes * memory_kib <= most_work_kib) {
        return;
    }
    throw error(errc::limit, file_name,
                "its passphrase would take " + std::to_string(passes) + " passes over " + std::to_string(memory_kib) +
                    " KiB; allowed are 1 to 64 passes over 8 KiB to 1 GiB, and 4 GiB in all");
}

class user_key final : public detail::key_source {
public:
    user_key(std::span<const std::byte> given, const recipe& for_new_files)
        : given_(std::make_shared<const secret>(given)), for_new_files_(for_new_files) {}

    std::shared_ptr<const detail::file_cipher> make_cipher() const override {
        const secret file_key(key::size_bytes);
        crypto_kdf_keygen(file_key.data());
        return std::make_shared<const sodium_cipher>(file_key);
    }

    wrapped_key wrap(const detail::file_cipher& cipher) const override {
        wrapping_key by = last();
        if (!by.bytes || by.from.passes() < for_new_files_.passes() ||
            by.from.memory_kib() < for_new_files_.memory_kib()) {
            recipe fresh = for_new_files_;
            if (is_passphrase()) randombytes_buf(&fresh.bytes[salt_at], crypto_pwhash_SALTBYTES);
            remember(by = derive(fresh));
        }
        wrapped_key wrapped{};
        std::ranges::copy(by.from.bytes, wrapped.begin());
        randombytes_buf(&wrapped[nonce_at], detail::nonce_bytes);
        crypto_aead_xchacha20poly1305_ietf_encrypt(
            raw(&wrapped[file_key_at]), nullptr, static_cast<const sodium_cipher&>(cipher).file_key(), key::size_bytes,
            raw(wrapped.data()), nonce_at, nullptr, raw(&wrapped[nonce_at]), by.bytes->data());
        return wrapped;
    }

    std::shared_ptr<const detail::file_cipher> unwrap(const wrapped_key& wrapped,
                                                      std::string_view file_name) const override {
        recipe claimed;
        std::copy_n(wrapped.begin(), claimed.bytes.size(), claimed.bytes.begin());
        require_own_kind(claimed, file_name);
        wrapping_key by = last();
        if (!by.bytes || by.from != claimed) by = derive(claimed);
        const secret file_key(key::size_bytes);
        if (crypto_aead_xchacha20poly1305_ietf_decrypt(file_key.data(), nullptr, nullptr, raw(&wrapped[file_key_at]),
                                                       wrapped.size() - file_key_at, raw(wrapped.data()), nonce_at,
                                                       raw(&wrapped[nonce_at]), by.bytes->data()) != 0) {
            throw error(errc::wrong_key, file_name, is_passphrase() ? "the passphrase is wrong" : "the key is wrong");
        }
        remember(by);
        return std::make_shared<const sodium_cipher>(file_key);
    }

private:
    struct wrapping_key {
        recipe from;
        std::shared_ptr<const secret> bytes;
    };

    [[nodiscard]] bool is_passphrase() const noexcept { return for_new_files_.way() == derivation::argon2id; }

    void require_own_kind(const recipe& claimed, std::string_view file_name) const {
        if (claimed.way() != derivation::none && claimed.way() != derivation::argon2id) {
            throw error(errc::newer_format, file_name, "its key is of a kind that needs a newer Tenure");
        }
        if (claimed.way() != for_new_files_.way()) {
            throw error(errc::wrong_key, file_name,
                        is_passphrase() ? "the file takes a key of 32 bytes, and a passphrase was given"
                                        : "the file takes a passphrase, and a key of 32 bytes was given");
        }
        if (is_passphrase()) require_bearable(claimed, file_name);
    }

    [[nodiscard]] wrapping_key derive(const recipe& from) const {
        if (!is_passphrase()) return {from, given_};
        const auto derived = std::make_shared<const secret>(key::size_bytes);
        if (crypto_pwhash(derived->data(), derived->size(), reinterpret_cast<const char*>(given_->data()),
                          given_->size(), raw(&from.bytes[salt_at]), from.passes(),
                          static_cast<std::size_t>(from.memory_kib() << 10), crypto_pwhash_ALG_ARGON2ID13) != 0) {
            throw std::bad_alloc();
        }
        return {from, derived};
    }

    [[nodiscard]] wrapping_key last() const {
        const std::lock_guard lock(mutex_);
        return last_;
    }
    void remember(const wrapping_key& used) const {
        const std::lock_guard lock(mutex_);
        last_ = used;
    }

    const std::shared_ptr<const secret> given_;
    const recipe for_new_files_;  ///< Without its salt.
    mutable std::mutex mutex_;
    mutable wrapping_key last_;  ///< Spares a backup, or opening the file again, the cost of a passphrase.
};

}  // namespace
}  // namespace tenure::crypto

namespace tenure {

key key::from_bytes(std::span<const std::byte> bytes) {
    if (bytes.size() != size_bytes) {
        throw std::invalid_argument("tenure: a key has 32 bytes, and this has " + std::to_string(bytes.size()));
    }
    return key(std::make_shared<const crypto::user_key>(bytes, crypto::recipe::of(crypto::derivation::none)));
}

key key::from_passphrase(std::string_view text, effort for_new_files) {
    if (text.empty()) throw std::invalid_argument("tenure: the passphrase is empty");
    return key(
        std::make_shared<const crypto::user_key>(std::as_bytes(std::span(text)), crypto::recipe_for(for_new_files)));
}

}  // namespace tenure
