#include "heap/cell.hpp"

#include <new>

#include "core/block_memory.hpp"

namespace tenure::detail {

cell* cell::make(const slot_type& type, std::size_t count) {
    return new (allocate(values_offset(type) + count * type.native.size_bytes, type.native.alignment))
        cell(type, count);
}

void cell::release() noexcept {
    if (--references_ != 0) return;
    if (filled) destroy(type_.native, values(), count_);
    deallocate(this, type_.native.alignment);
}

}  // namespace tenure::detail
