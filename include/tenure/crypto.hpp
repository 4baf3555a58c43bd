#pragma once

#include <filesystem>
#include <tenure/core/compiler.hpp>
#include <tenure/core/key.hpp>
#include <tenure/core/options.hpp>

namespace tenure {

/// It reads only the header. Throws as `open` does for a file that is missing, of another kind or damaged there,
/// and if there is a `settings.key`, for one that it does not open.
[[nodiscard]] TENURE_API bool is_encrypted(const std::filesystem::path& path, const options& settings = {});

/// Writes the committed state of `source`, which `settings.key` opens, to a new file that `new_key` opens and that
/// replaces `target` atomically. Either key may be null, for a file in the clear. `target` may be `source`.
/// Throws `errc::locked` if `target` has a writer.
TENURE_API void rekey(const std::filesystem::path& source, const std::filesystem::path& target, const key* new_key,
                      const options& settings = {});

}  // namespace tenure
