#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <tenure/core/compiler.hpp>

namespace tenure {

namespace detail {
class key_source;
struct key_access;
}  // namespace detail

/// What opens an encrypted file. A program that makes one links `tenure::crypto`.
///
/// Copies share one secret, which nothing reads back, and which is wiped when the last copy and the last file that
/// was opened with it are gone. Any threads may use one at once.
class TENURE_API key {
public:
    static constexpr std::size_t size_bytes = 32;

    /// What it costs to try one passphrase on a new file, as libsodium's limits for Argon2id of the same names.
    enum class effort {
        interactive,  ///< 2 passes over 64 MiB.
        moderate,     ///< 3 passes over 256 MiB.
        sensitive,    ///< 4 passes over 1 GiB.
    };

    /// Throws `std::invalid_argument` unless there are 32. They should be random.
    [[nodiscard]] static key from_bytes(std::span<const std::byte> bytes);
    [[nodiscard]] static key from_bytes(std::span<const unsigned char> bytes) {
        return from_bytes(std::as_bytes(bytes));
    }
    /// The bytes of `text`, just as they are. Throws `std::invalid_argument` if there are none.
    [[nodiscard]] static key from_passphrase(std::string_view text, effort for_new_files = effort::moderate);

    // No moves, so that there is no key without a secret, which would leave a file in the clear.
    key(const key&) = default;
    key& operator=(const key&) = default;
    ~key() = default;

private:
    friend struct detail::key_access;
    explicit key(std::shared_ptr<const detail::key_source> source) noexcept : source_(std::move(source)) {}

    std::shared_ptr<const detail::key_source> source_;
};

}  // namespace tenure
