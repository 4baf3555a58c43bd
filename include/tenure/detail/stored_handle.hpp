#pragma once

#include <tenure/core/bytes.hpp>
#include <tenure/detail/hooks.hpp>

namespace tenure::detail {

/// A pointer to a block. `stored<T>::target()` gives that block's type; `Members` need not be complete.
template <class T, kind Kind, class... Members>
struct stored_handle : stored_leaf {
    using members = part_list<Members...>;
    static constexpr bool is_tied_to_file =
        Kind == kind::shared || Kind == kind::weak || Kind == kind::on_disk || Kind == kind::disk_map;
    static constexpr makeup made_of = Kind == kind::vector ? makeup::sequence
                                      : Kind == kind::box  ? makeup::box
                                      : is_tied_to_file    ? makeup::whole
                                                           : makeup::map;
    static constexpr std::uint32_t stride = pointer_stride;
    static constexpr bool owns = true;

    static void each_owned(T& value, owned_visitor& visitor) {
        block*& handle = access::block_of(value);
        if (handle == nullptr) return;
        Kind == kind::weak ? visitor.visit_weak(handle, stored<T>::target())
                           : visitor.visit(handle, stored<T>::target());
    }
    static void encode(const T& value, std::byte* slot) noexcept {
        const block* handle = access::block_of(value);
        store_little(slot, handle == nullptr ? allocation_id::none : handle->id);
    }
    static void decode(T& value, const std::byte* slot, loader& source) {
        if (access::block_of(value) != nullptr) value = T();
        if (load_little<allocation_id>(slot) == allocation_id::none) return;
        const block_type& type = stored<T>::target();
        access::block_of(value) = Kind == kind::weak ? source.claim_weak(slot, type) : source.claim(slot, type);
    }
    static const description& describe() {
        static constexpr description type{Kind, stride, members_of<Members...>};
        return type;
    }
};

}  // namespace tenure::detail
