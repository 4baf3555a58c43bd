#pragma once

#include <tenure/core/map_index.hpp>
#include <tenure/core/stored_type.hpp>
#include <utility>
#include <vector>

/// Ways to visit what native values own. All rest on `slot_type::each_owned`.
namespace tenure::detail {

/// Some consecutive native values.
struct value_span {
    const slot_type& type;
    void* first;
    std::size_t count;

    void normalize() const {
        if (type.normalize != nullptr) type.normalize(first, count);
    }
    void each_owned(owned_visitor& visitor) const {
        if (type.each_owned != nullptr) type.each_owned(first, count, visitor, type.native.context);
    }
};

constexpr bool holds_one(block_role role) noexcept { return role == block_role::single || role == block_role::shared; }

inline constexpr auto ignore_weak = [](block*& /*handle*/, const block_type& /*type*/) noexcept {};

/// Calls `function(handle, type)` for each block that the values own directly, and `on_weak` for each that they only
/// refer to.
template <class Function, class OnWeak = decltype(ignore_weak)>
void each_child(const value_span& values, Function function, OnWeak on_weak = ignore_weak) {
    struct adapter final : owned_visitor {
        adapter(Function& for_owned, OnWeak& for_weak) : owned(for_owned), weak(for_weak) {}
        void visit(block*& handle, const block_type& type) override { owned(handle, type); }
        void visit_weak(block*& handle, const block_type& type) override { weak(handle, type); }
        Function& owned;
        OnWeak& weak;
    } visitor(function, on_weak);
    values.each_owned(visitor);
}

/// The same with `function(handle, type, index)`, where the first of the values has the index `first`.
template <class Function, class OnWeak = decltype(ignore_weak)>
void each_indexed_child(const value_span& values, std::uint32_t first, Function function,
                        OnWeak on_weak = ignore_weak) {
    if (values.type.each_owned == nullptr) return;
    for (std::size_t at = 0; at < values.count; ++at) {
        const auto index = static_cast<std::uint32_t>(first + at);
        each_child(
            {values.type, static_cast<std::byte*>(values.first) + at * values.type.native.size_bytes, 1},
            [&](block*& handle, const block_type& type) { function(handle, type, index); }, on_weak);
    }
}

/// Those that may own something: none of a map that has only dead entries.
inline value_span elements_of(block* elements, const block_type& type) noexcept {
    const bool all_dead = type.index != nullptr && static_cast<const map_block*>(elements)->live == 0;
    return {*type.element, element_at(elements, *type.memory, 0), all_dead ? 0 : elements->count};
}

/// The same at every depth, without recursion. It enters a block only if `function` returns true.
template <class Function, class OnWeak = decltype(ignore_weak)>
void each_descendant(const value_span& values, Function function, OnWeak on_weak = ignore_weak) {
    std::vector<std::pair<block*, const block_type*>> pending;
    const auto visit = [&](block*& handle, const block_type& type) {
        if (function(handle, type) && type.element->each_owned != nullptr) pending.emplace_back(handle, &type);
    };
    each_child(values, visit, on_weak);
    while (!pending.empty()) {
        const auto [elements, type] = pending.back();
        pending.pop_back();
        each_child(elements_of(elements, *type), visit, on_weak);
    }
}

}  // namespace tenure::detail
