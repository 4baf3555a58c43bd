#pragma once

#include <mutex>

#include "log/header.hpp"

namespace tenure::detail {

/// The key with which a file was opened, or that it has none. Any threads may use it.
class keyring {
public:
    /// `given` may be null.
    explicit keyring(std::shared_ptr<const key_source> given) noexcept : key_(std::move(given)) {}

    [[nodiscard]] std::shared_ptr<const key_source> key() const noexcept;
    void replace(std::shared_ptr<const key_source> given) noexcept;

    /// With a key, makes a new file's header that of an encrypted one.
    void encrypt_new(header& fields);
    /// Gives an encrypted header its cipher. One that it has met before needs no key, so a reader outlasts another's
    /// `change_key`. Throws `errc::wrong_key`, or `errc::corrupt` if the header was altered.
    void unlock(header& fields, std::string_view file_name);
    /// For a file without an intact header: looks for the cipher in what is left of either copy.
    void unlock_remains(header& guessed, disk_file& disk) const;

private:
    [[nodiscard]] std::shared_ptr<const key_source> key_for(const header& fields, std::string_view file_name) const;

    mutable std::mutex mutex_;
    std::shared_ptr<const key_source> key_;
    std::shared_ptr<const file_cipher> last_;
};

}  // namespace tenure::detail
