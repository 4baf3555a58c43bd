#include <random>

#include "io/posix_file.hpp"

namespace tenure::detail {
namespace {

class posix_files final : public file_system {
    std::unique_ptr<disk_file> open(const std::filesystem::path& path, open_mode mode) override {
        auto file = std::make_unique<posix_file>(path.string());
        file->open(path, mode);
        return file;
    }

    std::unique_ptr<disk_file> stage(const std::filesystem::path& target, const file_identity& original) override {
        auto file = std::make_unique<posix_file>(target.string());
        file->stage(target, original, random());
        return file;
    }

    std::uint64_t random() override {
        std::random_device source;
        return std::uniform_int_distribution<std::uint64_t>()(source);
    }
};

}  // namespace

file_system& posix_file_system() {
    static posix_files files;
    return files;
}

}  // namespace tenure::detail
