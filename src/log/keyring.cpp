#include "log/keyring.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

namespace tenure::detail {

std::shared_ptr<const key_source> keyring::key() const noexcept {
    const std::lock_guard lock(mutex_);
    return key_;
}

void keyring::replace(std::shared_ptr<const key_source> given) noexcept {
    const std::lock_guard lock(mutex_);
    key_.swap(given);
}

void keyring::encrypt_new(header& fields) {
    const std::shared_ptr<const key_source> given = key();
    if (!given) return;
    fields.is_encrypted = true;
    fields.alignment_bytes = std::max(fields.alignment_bytes, min_encrypted_alignment_bytes);
    fields.cipher = given->make_cipher();
    fields.file_key = given->wrap(*fields.cipher);
    const std::lock_guard lock(mutex_);
    last_ = fields.cipher;
}

/// Null for a file in the clear.
std::shared_ptr<const key_source> keyring::key_for(const header& fields, std::string_view file_name) const {
    std::shared_ptr<const key_source> given = key();
    // Without this, whoever can write the file could put one in the clear in its place, and be believed.
    if (fields.is_encrypted == (given != nullptr)) return given;
    throw error(
        errc::wrong_key, file_name,
        given ? "a key was given, but the file is not encrypted" : "the file is encrypted, and no key was given");
}

void keyring::unlock(header& fields, std::string_view file_name) {
    const std::shared_ptr<const key_source> given = key_for(fields, file_name);
    if (!given) return;
    if (const std::lock_guard lock(mutex_); last_ && is_signed_by(fields, *last_)) {
        fields.cipher = last_;
        return;
    }
    fields.cipher = given->unwrap(fields.file_key, file_name);
    if (!is_signed_by(fields, *fields.cipher)) {
        throw error(errc::corrupt, file_name, "the header was altered by someone without the key");
    }
    const std::lock_guard lock(mutex_);
    last_ = fields.cipher;
}

void keyring::unlock_remains(header& guessed, disk_file& disk) const {
    const std::shared_ptr<const key_source> given = key_for(guessed, disk.name());
    for (std::size_t copy = 0; given && !guessed.cipher; ++copy) {
        if (copy == header_offsets.size()) {
            throw error(errc::wrong_key, disk.name(),
                        "the key opens neither of the damaged headers: it is wrong, or the file's own key is lost");
        }
        const wrapped_key left = read_wrapped_key(disk, copy);
        try {
            guessed.cipher = given->unwrap(left, disk.name());
        } catch (const error&) {
            // The damage may lie in any part of it.
        }
    }
}

}  // namespace tenure::detail
