#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>

/// The few calls in which Linux and macOS differ: see linux.cpp and apple.cpp. An `int` result is 0 or the error's
/// number.
namespace tenure::detail {

/// Repeats a system call for as long as a signal interrupts it.
template <class Call, class... Arguments>
auto uninterrupted(Call call, Arguments... arguments) noexcept {
    for (;;) {
        const auto result = call(arguments...);
        if (result != -1 || errno != EINTR) return result;
    }
}

/// As `disk_file::reserve`.
[[nodiscard]] int allocate_space(int file, std::uint64_t offset, std::uint64_t bytes) noexcept;
/// A store to a mapping that finds no space raises SIGBUS. Whether reserving the range has ruled that out.
[[nodiscard]] bool stores_cannot_fail(int file, std::uint64_t offset, std::size_t bytes) noexcept;
[[nodiscard]] bool hide_from_forks(void* mapped, std::size_t bytes) noexcept;

/// Through the drive's cache, and with what was stored to a mapping.
[[nodiscard]] int sync_contents(int file) noexcept;
/// `file` is in the folder, or negative.
[[nodiscard]] int sync_names(int folder, int file) noexcept;
[[nodiscard]] int count_names(int file, std::uint64_t& count) noexcept;
/// As `renameat`, but EEXIST if `to` is taken, and EINVAL if the file system cannot tell.
[[nodiscard]] int rename_if_free(int folder, const char* from, const char* to) noexcept;
/// For `open`, on a folder that may be searched but not read.
[[nodiscard]] int search_only_flag() noexcept;
[[nodiscard]] bool has_access_list(int file) noexcept;
/// Whether a new file belongs to the group of its folder, which has this mode.
[[nodiscard]] bool gives_its_group(unsigned folder_mode) noexcept;

struct stack_range {
    void* lowest = nullptr;
    std::size_t bytes = 0;
};
/// Empty if it cannot be told.
[[nodiscard]] stack_range find_own_stack() noexcept;

}  // namespace tenure::detail
