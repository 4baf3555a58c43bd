#include "heap/quarantine.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "io/process.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t max_quarantined_bytes = std::size_t{64} << 20;

template <class Visit>
void each_poisoned_word(block* freed, std::size_t bytes, Visit visit) {
    for (std::size_t at = sizeof(block); at < bytes; at += sizeof(block*)) {
        visit(reinterpret_cast<std::byte*>(freed) + at, std::min(sizeof(block*), bytes - at));
    }
}

}  // namespace

void quarantine::empty() noexcept {
    while (!inmates_.empty()) release_oldest();
}

void quarantine::take(block* freed, const layout& memory) noexcept {
    const entry* known = table_.find(freed);
    const std::size_t bytes = static_cast<std::size_t>(block_bytes(memory, freed->capacity));
    if (known == nullptr) return deallocate(freed, bytes, memory.element.alignment);
    try {
        inmates_.push_back({freed, bytes, memory.element.alignment, table_.type_name(*known).c_str()});
    } catch (const std::bad_alloc&) {
        return deallocate(freed, bytes, memory.element.alignment);
    }
    const tombstone stone{.type_name = inmates_.back().type_name};
    std::memcpy(freed, &stone, sizeof stone);
    each_poisoned_word(freed, bytes, [&](std::byte* word, std::size_t size) { std::memcpy(word, &freed, size); });
    set_poisoned(freed + 1, bytes - sizeof(block), true);
    bytes_ += bytes;
    while (bytes_ > max_quarantined_bytes && inmates_.size() > 1) release_oldest();
}

void quarantine::release_oldest() noexcept {
    const inmate oldest = inmates_.front();
    inmates_.pop_front();
    bytes_ -= oldest.bytes;
    set_poisoned(oldest.freed, oldest.bytes, false);
    each_poisoned_word(oldest.freed, oldest.bytes, [&](const std::byte* word, std::size_t size) {
        if (std::memcmp(word, &oldest.freed, size) != 0) stop_program("use after free", oldest.type_name);
    });
    deallocate(oldest.freed, oldest.bytes, oldest.alignment);
}

}  // namespace tenure::detail
