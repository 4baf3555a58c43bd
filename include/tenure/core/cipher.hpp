#pragma once

#include <array>
#include <tenure/core/key.hpp>

/// All that the library asks of cryptography. It has none of its own: an add-on implements these.
namespace tenure::detail {

inline constexpr std::size_t nonce_bytes = 24;
using seal_tag = std::array<std::byte, 16>;
/// A *seal* is a nonce and then a tag.
inline constexpr std::size_t seal_bytes = nonce_bytes + sizeof(seal_tag);
using header_mac = std::array<std::byte, 32>;
/// A file's own key, encrypted by the user's, with all that it takes to derive that.
using wrapped_key = std::array<std::byte, 104>;

/// The key of one file.
class file_cipher {
public:
    virtual ~file_cipher() = default;

    /// Encrypts `text` where it is, under a nonce that is never used again, and authenticates `context` with it. One
    /// thread calls this at a time; any may call the rest.
    virtual void seal(std::span<std::byte> text, std::span<const std::byte> context,
                      std::span<std::byte, seal_bytes> seal) const noexcept = 0;
    /// False unless just these were sealed. `plain` may be where `text` is.
    [[nodiscard]] virtual bool open(std::span<const std::byte> text, std::span<const std::byte> context,
                                    std::span<const std::byte, seal_bytes> seal, std::byte* plain) const noexcept = 0;

    [[nodiscard]] virtual header_mac sign(std::span<const std::byte> bytes) const noexcept = 0;
    [[nodiscard]] virtual bool verify(std::span<const std::byte> bytes, const header_mac& mac) const noexcept = 0;
};

/// A user's key.
class key_source {
public:
    virtual ~key_source() = default;

    /// A new, random one.
    [[nodiscard]] virtual std::shared_ptr<const file_cipher> make_cipher() const = 0;
    [[nodiscard]] virtual wrapped_key wrap(const file_cipher& cipher) const = 0;
    /// Throws `errc::wrong_key`, or `errc::limit` or `errc::newer_format` for what it will not derive.
    [[nodiscard]] virtual std::shared_ptr<const file_cipher> unwrap(const wrapped_key& wrapped,
                                                                    std::string_view file_name) const = 0;
};

struct key_access {
    /// Null for null.
    static std::shared_ptr<const key_source> source_of(const key* given) noexcept {
        return given != nullptr ? given->source_ : nullptr;
    }
    static key key_of(std::shared_ptr<const key_source> source) noexcept { return key(std::move(source)); }
};

}  // namespace tenure::detail
