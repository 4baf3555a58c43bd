#include "io/windows/file.hpp"

namespace tenure::detail {
namespace {

class windows_files final : public system_file_system {
    std::unique_ptr<disk_file> open_unlocked(const std::filesystem::path& path, open_mode mode,
                                             std::filesystem::perms permissions) override {
        auto file = std::make_unique<windows_file>(checked_name(path));
        file->open(path, mode, permissions);
        return file;
    }

    std::optional<file_identity> find(const std::filesystem::path& path) override {
        const owned_handle named = open_shared(long_path(path), FILE_READ_ATTRIBUTES, OPEN_EXISTING);
        return named ? windows_file::identify(named.get()) : std::nullopt;
    }

    std::filesystem::path absolute(const std::filesystem::path& path) override { return full_path(path); }

    std::unique_ptr<disk_file> stage(const std::filesystem::path& target, const file_identity& original,
                                     std::filesystem::perms permissions) override {
        auto file = std::make_unique<windows_file>(checked_name(target));
        file->stage(target, original, permissions, random());
        return file;
    }
};

}  // namespace

file_system& system_files() {
    static windows_files files;
    return files;
}

}  // namespace tenure::detail
