#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/core/disk.hpp>
#include <tenure/detail/stored_declared.hpp>
#include <tenure/detail/stored_handle.hpp>

/// What `on_disk` and `disk_map` share: their statement, and packing values of a C++ type.
namespace tenure::detail {

template <class... Seen>
consteval bool stand_alone(part_list<Seen...> /*seen*/, part_list<> /*waiting*/) {
    return true;
}
/// Whether none of the waiting types reaches a `shared`, a `weak` or a type on disk.
template <class... Seen, class Next, class... Rest>
consteval bool stand_alone(part_list<Seen...> seen, part_list<Next, Rest...> /*waiting*/) {
    if constexpr (!stored<Next>::owns || (std::is_same_v<Seen, Next> || ...)) {
        return stand_alone(seen, part_list<Rest...>{});
    } else if constexpr (stored<Next>::is_tied_to_file) {
        return false;
    } else {
        return []<class... Parts, class... Members>(part_list<Parts...>, part_list<Members...>) {
            return stand_alone(part_list<Next, Seen...>{}, part_list<Parts..., Members..., Rest...>{});
        }(typename stored<Next>::parts{}, typename stored<Next>::members{});
    }
}

/// `T` is a `Handle`, or derives from one.
template <class T, class Handle, kind Kind, class... Members>
struct stored_on_disk : stored_handle<T, Kind, Members...> {
    static const block_type& target() noexcept { return Handle::blocks(); }

    static void decode(T& value, const std::byte* slot, loader& source) {
        const bool is_null = load_little<allocation_id>(slot) == allocation_id::none;
        access::handle_of<Handle>(value) = Handle(is_null ? nullptr : source.claim(slot, target()));
    }
    static bool is_same(const T& one, const T& other) {
        return (Kind == kind::on_disk ? is_same_segment : is_same_table)(block_in(one), block_in(other));
    }
    static std::uint64_t fingerprint(const T& value) noexcept {
        return Kind == kind::on_disk ? checksum_of_segment(block_in(value)) : entry_count(block_in(value));
    }
    static const description& describe() {
        check_value_on_disk<T, stand_alone(part_list<>{}, part_list<Members...>{})>();
        return stored_handle<T, Kind, Members...>::describe();
    }

private:
    static const block* block_in(const T& value) noexcept { return access::block_of(value); }
};

template <const block_type& (*Type)() noexcept>
inline constexpr bool moves_as_bytes<disk_handle<Type>> = true;
template <>
struct stored<segment_handle> : stored_on_disk<segment_handle, segment_handle, kind::on_disk> {};
template <>
struct stored<table_handle> : stored_on_disk<table_handle, table_handle, kind::disk_map> {};

template <class T>
[[nodiscard]] std::string pack(T value) {
    // This reports a type that cannot lie on disk before any code is made for it.
    check_value_on_disk<T, stand_alone(part_list<>{}, part_list<T>{})>();
    return pack_value(slot_type_of<T>, std::addressof(value));
}

template <class T>
[[nodiscard]] slot_reader reader_for(std::optional<T>& made) noexcept {
    return {&made, [](void* target, const std::byte* slot, loader& source) {
                decode_new<T>(slot, source, [&](auto&&... value) -> T& {
                    return static_cast<std::optional<T>*>(target)->emplace(std::move(value)...);
                });
            }};
}

template <class T>
[[nodiscard]] std::optional<T> unpack(const packed_view& value) {
    std::optional<T> made;
    unpack_value(value, stored<T>::stride, reader_for(made));
    return made;
}

[[nodiscard]] TENURE_API key_format key_format_of(description_source type);

/// Packs and unpacks keys.
template <class K>
struct disk_keys {
    static const key_format& format() {
        check_key<K, stored<K>::is_key>();
        static const key_format found = key_format_of(&stored<K>::describe);
        return found;
    }
    static std::string pack(const K& key) {
        if constexpr (is_whole_number) {
            std::string bytes;
            append_big_endian(bytes, static_cast<std::uint64_t>(key) ^ sign_bit, sizeof key);
            return bytes;
        } else {
            return pack_key(format(), slot_type_of<K>, std::addressof(key));
        }
    }
    /// A text is its own bytes.
    static std::string pack(std::string_view key)
        requires(stored<K>::made_of == makeup::text)
    {
        return std::string(key);
    }
    static K unpack(const packed_view& key) {
        if constexpr (is_whole_number) {
            if (key.bytes.size() != sizeof(K)) refuse_packed(key.file_name, "a key");
            return static_cast<K>(big_endian_in({key.bytes.data(), sizeof(K)}) ^ sign_bit);
        } else {
            std::optional<K> made;
            unpack_key(key, format(), reader_for(made));
            return std::move(*made);
        }
    }

private:
    // The commonest key is one part, and needs no format.
    static constexpr bool is_whole_number = std::is_integral_v<K> && (sizeof(K) == 4 || sizeof(K) == 8) &&
                                            stored<K>::stride == sizeof(K) && !std::is_same_v<K, wchar_t>;
    static constexpr std::uint64_t sign_bit = std::is_signed_v<K> ? std::uint64_t{1} << (8 * sizeof(K) - 1) % 64 : 0;
};

}  // namespace tenure::detail
