#include "edit/cell.hpp"

#include <new>

#include "edit/tracks.hpp"
#include "memory/block_memory.hpp"

namespace tenure::detail {

cell* cell::make(const slot_type& type, std::size_t count) {
    return new (allocate(values_offset(type) + count * type.native.size_bytes, type.native.alignment))
        cell(type, count);
}

void cell::destroy_values() noexcept {
    if (tracked != nullptr) tracked->owner->forget(*this);
    if (std::exchange(filled, false)) destroy(type_.native, values(), count_);
}

void cell::release() noexcept {
    if (--references_ != 0) return;
    destroy_values();
    deallocate(this, size_bytes_, alignment_);
}

}  // namespace tenure::detail
