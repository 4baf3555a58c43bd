#pragma once

#include <initializer_list>
#include <tenure/cursor.hpp>
#include <tenure/view.hpp>

namespace tenure::detail {

/// The private parts of views, cursors and detached values, for the code that implements them.
struct dynamic_access {
    static view make_view(const dynamic_store& store, const descriptor& type, allocation_id host,
                          const std::byte* slot) noexcept {
        return {&store, &type, host, slot};
    }
    static const dynamic_store& store_of(const view& of) noexcept { return *of.store_; }
    static const std::byte* slot_of(const view& of) { return of.slot(); }
    static allocation_id host_of(const view& of) noexcept { return of.host_; }

    static cursor make_cursor(std::shared_ptr<dynamic_store> store, const dynamic_place& place) noexcept {
        return {std::move(store), place};
    }
    static const std::shared_ptr<dynamic_store>& store_of(const cursor& of) noexcept { return of.store_; }
    static const dynamic_place& place_of(const cursor& of) noexcept { return of.place_; }

    static detached_value make_detached(cursor holder) noexcept { return detached_value(std::move(holder)); }
};

/// Throws `errc::schema_mismatch`: `found` is not `wanted`, such as "a map".
[[noreturn]] void refuse_kind(const view& found, std::string_view wanted);

inline void require_kind(const view& found, std::initializer_list<kind> suitable, std::string_view wanted) {
    for (const kind each : suitable) {
        if (found.kind() == each) return;
    }
    refuse_kind(found, wanted);
}

/// Throws `errc::schema_mismatch` unless `given`, which may be of any file, has the type `wanted` of `store`.
void require_type(const view& given, const dynamic_store& store, type_id wanted);

/// Throws `std::out_of_range` unless `index < size`.
void require_index(std::size_t index, std::size_t size);

/// What `key_bytes` gives for a key that is to be looked up in `map`. Throws if it is of the wrong type.
std::string_view key_for(const view& map, std::string_view text);
std::string_view key_for(const view& map, const view& key, std::string& scratch);

}  // namespace tenure::detail
