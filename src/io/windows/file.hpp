#pragma once

#include "io/locking_file.hpp"
#include "io/windows/calls.hpp"
#include "io/windows/views.hpp"

namespace tenure::detail {

/// A file on Windows. Its locks belong to the handle, and so hold within one process too. They are in locks.cpp.
class windows_file final : public locking_file {
public:
    using locking_file::locking_file;
    ~windows_file() override;

    /// One of these two follows construction. See `file_system`.
    void open(const std::filesystem::path& path, open_mode mode, std::filesystem::perms permissions);
    void stage(const std::filesystem::path& target, const file_identity& original, std::filesystem::perms permissions,
               std::uint64_t unique_number);

    /// Without the permissions.
    [[nodiscard]] static std::optional<file_identity> identify(HANDLE file) noexcept;

    file_identity identity() const override;
    std::uint64_t size() override;
    void reserve(std::uint64_t offset, std::uint64_t bytes) override;
    void truncate(std::uint64_t bytes) override;
    std::byte* map(std::uint64_t offset, std::size_t bytes) noexcept override;
    void unmap(std::byte* mapped, std::size_t bytes) noexcept override;
    void sync() override;
    void sync_name() override;
    void publish() override;
    void step_aside() noexcept override;
    void unlock() noexcept override;

private:
    bool try_lock(bool takes_turns) override;
    void show(sign kind, std::uint64_t number, bool is_shown) override;
    void show_pin(std::uint64_t position) override;
    bool is_shown(sign kind, position_range within) noexcept override;
    std::optional<position_range> lowest_shown(sign kind, position_range within) noexcept override;
    std::size_t read_some(std::uint64_t offset, std::span<std::byte> out) override;
    std::size_t write_some(std::uint64_t offset, std::span<const std::byte> bytes) override;

    [[noreturn]] void fail(std::string_view action, DWORD number) const { fail_on(name(), action, number); }
    void open_handle(const std::wstring& path, bool is_writable, DWORD disposition, bool is_private);
    void lock_target();
    [[nodiscard]] DWORD replace_target();
    [[nodiscard]] bool stores_cannot_fail() const noexcept;

    // Under `resizing_`.
    [[nodiscard]] std::uint64_t size_on_disk() const;
    DWORD resize(std::uint64_t bytes) noexcept;
    DWORD cut_if_unmapped() noexcept;
    /// Before another may write: nothing stays mapped, and nothing is left to cut.
    void stop_writing() noexcept;

    // Under `locking_`.
    [[nodiscard]] static position_range region_of(sign kind) noexcept;
    void insist_on(std::uint64_t byte, DWORD flags);
    void hold(std::uint64_t byte);
    void let_go(std::uint64_t byte) noexcept;
    [[nodiscard]] bool is_locked(sign kind, position_range bytes) noexcept;
    [[nodiscard]] std::uint64_t bisect(sign kind, position_range bytes) noexcept;

    owned_handle file_;
    mapped_views views_;

    std::mutex resizing_;
    std::optional<std::uint64_t> cut_bytes_;  ///< The size that `truncate` asked for, until the file has it.

    std::mutex locking_;
    std::set<std::uint64_t> held_;  ///< The bytes of its place in the queue, its pin and its marks.
    std::optional<std::uint64_t> pin_byte_;
    bool is_writer_ = false, takes_turns_ = false;

    std::filesystem::path target_as_given_;
    std::wstring staged_, target_;
    std::optional<std::uint64_t> device_;  ///< Of a staged file, since Wine forgets it at the rename.
    std::unique_ptr<disk_file> replaced_;
};

}  // namespace tenure::detail
