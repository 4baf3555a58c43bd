#include "io/windows/views.hpp"

#include <algorithm>
#include <new>

namespace tenure::detail {

std::byte* mapped_views::map(HANDLE file, std::uint64_t offset, std::size_t bytes) noexcept {
    SYSTEM_INFO system{};
    GetSystemInfo(&system);
    const auto lead = static_cast<std::size_t>(offset % system.dwAllocationGranularity);
    const std::uint64_t start = offset - lead, end = offset + bytes;
    // The view keeps the mapping alive.
    const owned_handle mapping(
        CreateFileMappingW(file, nullptr, PAGE_READWRITE, high_half(end), low_half(end), nullptr));
    void* const base =
        mapping ? MapViewOfFile(mapping.get(), FILE_MAP_WRITE, high_half(start), low_half(start), lead + bytes)
                : nullptr;
    if (base == nullptr) return nullptr;
    try {
        std::shared_ptr<void> owned(base, UnmapViewOfFile);
        const std::lock_guard lock(mutex_);
        views_.push_back({std::move(owned), static_cast<std::byte*>(base) + lead, next_number_++});
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
    return static_cast<std::byte*>(base) + lead;
}

void mapped_views::retire(const std::byte* mapped) noexcept {
    std::unique_lock lock(mutex_);
    std::ranges::find(views_, mapped, &view::handed_out)->handed_out = nullptr;
    if (views_.size() <= most_retired) return;
    lock.unlock();
    flush();
}

bool mapped_views::is_any_in_use() noexcept {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(views_, &view::handed_out);
}

// The writer maps and retires meanwhile. A view stays listed until it is flushed, or a second sync could overtake that.
DWORD mapped_views::flush() noexcept {
    std::unique_lock lock(mutex_);
    for (std::uint64_t number = 0, end = next_number_;; ++number) {
        const auto next = std::ranges::lower_bound(views_, number, {}, &view::number);
        if (next == views_.end() || next->number >= end) return failure_;
        const view flushed = *next;
        number = flushed.number;
        lock.unlock();
        // It fails so while the system itself is writing one of the pages.
        const DWORD failure = patiently(ERROR_LOCK_VIOLATION, [&] { return FlushViewOfFile(flushed.base.get(), 0); });
        lock.lock();
        if (failure != 0) failure_ = failure;
        if (flushed.handed_out == nullptr) std::erase_if(views_, [&](const view& one) { return one.number == number; });
    }
}

}  // namespace tenure::detail
