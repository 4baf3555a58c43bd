#include "io/process.hpp"

// Only ELF lets a library refer to what the program may or may not have.
#ifdef __ELF__
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_poison_memory_region(const volatile void*,
                                                                                      std::size_t);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(const volatile void*,
                                                                                        std::size_t);

void tenure::detail::set_poisoned(const void* memory, std::size_t bytes, bool poisoned) noexcept {
    const auto mark = poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region;
    if (mark != nullptr) mark(memory, bytes);
}
#else
void tenure::detail::set_poisoned(const void* /*memory*/, std::size_t /*bytes*/, bool /*poisoned*/) noexcept {}
#endif
