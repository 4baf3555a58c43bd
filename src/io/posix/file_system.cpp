#include <sys/stat.h>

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

    std::filesystem::path absolute(const std::filesystem::path& path) override {
        std::error_code no_working_folder;
        return std::filesystem::absolute(path, no_working_folder);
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

}  // namespace tenure::detail
