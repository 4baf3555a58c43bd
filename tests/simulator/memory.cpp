#include "simulator/memory.hpp"

#include <cstdlib>
#include <new>

namespace {

void* allocate(std::size_t bytes) noexcept {
    auto& fault = simulator::memory::failing;
    if (simulator::memory::exposed && fault.after >= 0 && fault.after-- == 0) {
        if (fault.for_good) fault.after = 0;
        ++fault.failures;
        return nullptr;
    }
    return std::malloc(bytes == 0 ? 1 : bytes);
}

}  // namespace

void* operator new(std::size_t bytes) {
    if (void* memory = allocate(bytes)) return memory;
    throw std::bad_alloc();
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return allocate(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }
