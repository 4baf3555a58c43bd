#pragma once

#include <sys/stat.h>

#include <string_view>

#include "io/locking_file.hpp"
#include "io/posix/descriptor.hpp"

namespace tenure::detail {

/// A file on Linux or macOS. Its locks are open file description locks, so they belong to the inode and hold within one
/// process too. They are in locks.cpp.
class posix_file final : public locking_file {
public:
    using locking_file::locking_file;
    ~posix_file() override;

    /// One of these two follows construction. See `file_system`.
    void open(const std::filesystem::path& path, open_mode mode, std::filesystem::perms permissions);
    void stage(const std::filesystem::path& target, const file_identity& original, std::filesystem::perms permissions,
               std::uint64_t unique_number);

    file_identity identity() const override;
    std::uint64_t size() override;
    void reserve(std::uint64_t offset, std::uint64_t bytes) override;
    void truncate(std::uint64_t bytes) override;
    std::byte* map(std::uint64_t offset, std::size_t bytes) noexcept override;
    void unmap(std::byte* mapped, std::size_t bytes) noexcept override;
    void sync() override;
    void sync_name() override;
    void publish() override;
    void unlock() noexcept override;

private:
    bool try_lock(bool takes_turns) override;
    void show(sign kind, std::uint64_t number, bool is_shown) override;
    void show_pin(std::uint64_t position) override;
    bool is_shown(sign kind, position_range within) noexcept override;
    std::optional<position_range> lowest_shown(sign kind, position_range within) noexcept override;
    std::size_t read_some(std::uint64_t offset, std::span<std::byte> out) override;
    std::size_t write_some(std::uint64_t offset, std::span<const std::byte> bytes) override;

    [[noreturn]] void fail(std::string_view action, int number) const;
    [[nodiscard]] struct stat status() const;
    void require_within_size_limit(std::string_view action, std::uint64_t end) const;
    /// Returns 0 or the error's number.
    [[nodiscard]] int open_after_lease(const std::filesystem::path& path, int flags, mode_t permissions);
    void open_or_create(const std::filesystem::path& path, open_mode mode, std::filesystem::perms permissions);
    void create_staged(std::uint64_t unique_number, mode_t permissions);
    void set_permissions(mode_t permissions);
    /// The bytes that stand for the numbers of a sign.
    [[nodiscard]] static position_range bytes_for(sign kind, position_range numbers) noexcept;
    void drop_locks() noexcept;
    void lock_target();
    /// Returns the file's name in that folder.
    std::string open_folder_of(const std::filesystem::path& path);

    private_descriptor file_;
    private_descriptor folder_;  ///< Held from the start, since the working directory may change.

    std::filesystem::path target_;
    std::string staged_name_, target_name_;
    std::unique_ptr<disk_file> replaced_;
};

}  // namespace tenure::detail
