#pragma once

#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/detail/stored.hpp>

/// `stored<T>` as the tables of functions that a heap works with.
namespace tenure::detail {

template <class T>
struct hooks {
    static void move(void* to, void* from, std::size_t count, const void* /*context*/) noexcept {
        std::uninitialized_move_n(static_cast<T*>(from), count, static_cast<T*>(to));
    }
    static void encode(const void* values, std::size_t count, std::byte* slots, const void* /*context*/) noexcept {
        for (std::size_t at = 0; at < count; ++at) {
            const T& value = static_cast<const T*>(values)[at];
            if constexpr (stored<T>::is_dense && sizeof(T) <= short_slot_bytes) {
                // The slot cannot overlap this copy, so the compiler may move all of the fields at once.
                std::array<std::byte, sizeof(T)> slot;
                stored<T>::encode(value, slot.data());
                std::memcpy(slots + at * sizeof(T), slot.data(), sizeof(T));
            } else {
                stored<T>::encode(value, slots + at * stored<T>::stride);
            }
        }
    }
    static void encode_part(const void* value, std::uint32_t offset, std::span<std::byte> out,
                            const void* /*context*/) noexcept {
        if constexpr (stored<T>::stride > short_slot_bytes) {
            stored<T>::encode_part(*static_cast<const T*>(value), offset, out);
        }
    }
    static void each_owned(void* values, std::size_t count, owned_visitor& visitor, const void* /*context*/) {
        for (T& value : std::span(static_cast<T*>(values), count)) stored<T>::each_owned(value, visitor);
    }
    static void normalize(void* values, std::size_t count) {
        for (T& value : std::span(static_cast<T*>(values), count)) stored<T>::normalize(value);
    }
    static const block_type& target(const void* /*context*/) noexcept { return stored<T>::target(); }

    static void* part(void* value, std::size_t index, const void* /*context*/) noexcept {
        return stored<T>::address_of_part(*static_cast<T*>(value), index);
    }
    static void decode_one(void* room, bool& is_made, [[maybe_unused]] const void* other, const std::byte* slot,
                           loader& source, const void* /*context*/) {
        if constexpr (requires { stored<T>::decoded(slot, source); }) {
            ::new (room) T(stored<T>::decoded(slot, source));
            is_made = true;
        } else {
            if constexpr (std::is_default_constructible_v<T>) {
                ::new (room) T();
            } else {
                ::new (room) T(*static_cast<const T*>(other));
            }
            is_made = true;
            stored<T>::decode(*static_cast<T*>(room), slot, source);
        }
    }

    template <class Header>
    static void decode(block* to, const std::byte* slots, std::size_t count, loader& source,
                       const block_type& /*self*/) {
        for (T *room = elements_in<T, Header>(to) + to->count, *end = room + count; room != end;
             ++room, slots += stored<T>::stride) {
            decode_new<T>(slots, source, [&](auto&&... value) -> T& {
                T* made = ::new (static_cast<void*>(room)) T(std::forward<decltype(value)>(value)...);
                ++to->count;
                return *made;
            });
        }
    }
    static std::string name(const block_type& /*type*/) {
        static const std::string spelled = name_of(&stored<T>::describe);
        return spelled;
    }
    static block* make_default() { return make_single<T>(); }
};

template <class T>
consteval slot_type make_slot_type();

template <class T>
inline constexpr slot_type slot_type_of = make_slot_type<T>();

template <class PartList>
inline constexpr std::span<const slot_type* const> slot_types_of{};

template <class First, class... Rest>
inline constexpr std::array<const slot_type*, 1 + sizeof...(Rest)> slot_types_of<part_list<First, Rest...>>{
    &slot_type_of<First>, &slot_type_of<Rest>...};

/// A hash of the compiler's name for the type. It never reaches a file.
template <class T>
consteval std::uint64_t identity_of() {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (const char letter : std::string_view(TENURE_FUNCTION_NAME))
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100'0000'01B3;
    return hash;
}

static_assert(identity_of<int>() != identity_of<unsigned>(), "this compiler does not name the arguments of a template");

// A hook that would do nothing is never instantiated.
template <class T>
consteval slot_type make_slot_type() {
    slot_type type{.native = native_type_of<T>, .stride = stored<T>::stride, .tags = stored<T>::tagging};
    if constexpr (!std::is_trivially_copyable_v<T>) type.move = &hooks<T>::move;
    if constexpr (!stored<T>::is_plain) type.encode = &hooks<T>::encode;
    if constexpr (stored<T>::stride > short_slot_bytes) type.encode_part = &hooks<T>::encode_part;
    if constexpr (stored<T>::owns) type.each_owned = &hooks<T>::each_owned;
    if constexpr (stored<T>::normalizes) type.normalize = &hooks<T>::normalize;
    type.identity = identity_of<T>();
    type.parts = slot_types_of<typename stored<T>::parts>;
    if constexpr (requires { stored<T>::target(); }) type.target = &hooks<T>::target;
    constexpr bool has_all_parts = stored<T>::made_of == makeup::product || stored<T>::made_of == makeup::array ||
                                   (stored<T>::made_of == makeup::sum && stored<T>::tagging == tags::none);
    if constexpr (has_all_parts || stored<T>::made_of == makeup::sum) type.part = &hooks<T>::part;
    if constexpr (!has_all_parts && !stored<T>::is_plain) type.decode = &hooks<T>::decode_one;
    return type;
}

/// What cannot be stored gets no hooks, which would add errors of their own. Bare braces here would crash GCC 16.
template <class T>
    requires stored<T>::is_refused
inline constexpr slot_type slot_type_of<T> = slot_type{};

/// Allocations of `Element`s that an `Owner` points at.
template <class Owner, class Element, block_role Role>
inline constexpr block_type block_type_of{
    Role,
    &layout_of<Element>,
    &slot_type_of<Element>,
    nullptr,
    stored<Element>::is_plain ? nullptr : &hooks<Element>::template decode<block>,
    &hooks<Owner>::name,
};

template <class T>
inline constexpr root_type root_type_of{&block_type_of<T, T, block_role::single>, &stored<T>::describe,
                                        &hooks<T>::make_default};

}  // namespace tenure::detail
