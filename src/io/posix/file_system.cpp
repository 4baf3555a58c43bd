#include <fcntl.h>
#include <unistd.h>

#include "io/folders.hpp"
#include "io/posix/dialect.hpp"
#include "io/posix/file.hpp"

namespace tenure::detail {
namespace {

class posix_files final : public system_file_system {
    std::unique_ptr<disk_file> open_unlocked(const std::filesystem::path& path, open_mode mode,
                                             std::filesystem::perms permissions) override {
        auto file = std::make_unique<posix_file>(checked_name(path));
        file->open(path, mode, permissions);
        return file;
    }

    std::optional<file_identity> find(const std::filesystem::path& path) override {
        struct stat named {};
        if (::stat(path.c_str(), &named) != 0) return std::nullopt;
        return file_identity{static_cast<std::uint64_t>(named.st_dev), named.st_ino};
    }

    std::unique_ptr<disk_file> stage(const std::filesystem::path& target, const file_identity& original,
                                     std::filesystem::perms permissions) override {
        auto file = std::make_unique<posix_file>(checked_name(target));
        file->stage(target, original, permissions, random());
        return file;
    }
};

}  // namespace

file_system& system_files() {
    static posix_files files;
    return files;
}

// Some file systems have no hard links, and others no rename that refuses to replace.
std::error_code link_or_rename(const std::filesystem::path& from, const std::filesystem::path& to) {
    int failure = rename_if_free(AT_FDCWD, from.c_str(), to.c_str());
    if (failure == EINVAL) failure = ::link(from.c_str(), to.c_str()) == 0 ? 0 : errno;
    return {failure, std::generic_category()};
}

std::error_code sync_folder(const std::filesystem::path& folder) {
    private_descriptor opened;
    const int failure = opened.open(AT_FDCWD, folder.c_str(), O_RDONLY | O_DIRECTORY);
    return {failure != 0 ? failure : sync_names(opened.number(), -1), std::generic_category()};
}

}  // namespace tenure::detail
