#include <random>
#include <tenure/core/error.hpp>

#include "io/posix_file.hpp"

namespace tenure::detail {
namespace {

/// The system would cut the path at a NUL, and so take it for another file's.
std::unique_ptr<posix_file> file_named(const std::filesystem::path& path) {
    const std::string& name = path.native();
    if (const std::size_t end = name.find('\0'); end != std::string::npos) {
        throw error(errc::io, name.substr(0, end) + "\\0...", "a path cannot contain a NUL character");
    }
    return std::make_unique<posix_file>(name);
}

class posix_files final : public file_system {
    std::unique_ptr<disk_file> open_unlocked(const std::filesystem::path& path, open_mode mode,
                                             std::filesystem::perms permissions) override {
        auto file = file_named(path);
        file->open(path, mode, permissions);
        return file;
    }

    std::optional<file_identity> find(const std::filesystem::path& path) override {
        struct stat named {};
        if (::stat(path.c_str(), &named) != 0) return std::nullopt;
        return file_identity{named.st_dev, named.st_ino};
    }

    std::filesystem::path absolute(const std::filesystem::path& path) override {
        std::error_code no_working_folder;
        return std::filesystem::absolute(path, no_working_folder);
    }

    std::unique_ptr<disk_file> stage(const std::filesystem::path& target, const file_identity& original,
                                     std::filesystem::perms permissions) override {
        auto file = file_named(target);
        file->stage(target, original, permissions, random());
        return file;
    }

    std::uint64_t random() override {
        std::random_device source;
        return std::uniform_int_distribution<std::uint64_t>()(source);
    }
};

}  // namespace

file_system& system_files() {
    static posix_files files;
    return files;
}

}  // namespace tenure::detail
