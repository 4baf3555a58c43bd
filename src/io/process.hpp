#pragma once

#include <cstddef>
#include <functional>
#include <thread>

/// What the library asks of the system besides files.
namespace tenure::detail {

/// How much of this thread's stack is unused. Zero if that cannot be told, as on a fiber's.
[[nodiscard]] std::size_t free_stack_bytes() noexcept;

/// Runs `work` on a new stack of so many bytes, and in this thread where the system can. What it throws passes through.
void run_on_new_stack(std::size_t bytes, const std::function<void()>& work);

/// A thread that takes none of the signals meant for the program's own. Throws `std::system_error`.
[[nodiscard]] std::thread start_quiet_thread(std::function<void()> work);

/// Whether merely reserving memory counts against a limit, as under `ulimit -v` or `-d`.
[[nodiscard]] bool is_address_space_limited() noexcept;

/// Has the allocator give the system back the pages that it holds free. It takes time for all that is free.
void return_free_memory() noexcept;

/// Spares a large block most of its page faults and TLB misses. It is advice, so it cannot fail.
void ask_for_huge_pages(void* memory, std::size_t bytes) noexcept;
/// What to ask of `malloc` for so many bytes, so that huge pages stay whole when `realloc` moves them.
[[nodiscard]] std::size_t bytes_for_huge_pages(std::size_t bytes) noexcept;

/// In a program built with AddressSanitizer, has that stop at any use of these bytes, or allow them again.
void set_poisoned(const void* memory, std::size_t bytes, bool poisoned) noexcept;

}  // namespace tenure::detail
