#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tenure/dynamic_file.hpp>
#include <vector>

#include "json/fill.hpp"
#include "json/mapping.hpp"

namespace tenure::detail::json {

/// A JSON Pointer, as RFC 6901 has it.
struct pointer {
    /// Throws `errc::malformed`. `source` must outlive this.
    explicit pointer(std::string_view source);

    /// The text of the first `count` tokens.
    [[nodiscard]] std::string_view prefix(std::size_t count) const;

    std::string_view text;
    std::vector<std::string> tokens;
};

/// The index that a token spells: digits, without a leading zero.
std::optional<std::size_t> array_index(std::string_view token);

/// Follows pointers through stored values. A `Place` is a `view` or a `cursor`.
/// No cursor leads into a value on disk, so there it gives one to a *draft*: a copy, which `store_draft` puts back.
class navigator {
public:
    /// Without a `file`, a cursor that would need a draft throws `errc::schema_mismatch`.
    explicit navigator(dynamic_file* file = nullptr) noexcept : file_(file) {}

    /// Throws `errc::not_found`.
    template <class Place>
    Place at(Place root, const pointer& path);
    /// The record, container or other parent in which the last token is looked up. `path` is not empty.
    template <class Place>
    Place parent_of(Place root, const pointer& path);
    template <class Place>
    std::optional<Place> find(const Place& parent, std::string_view token);

    /// The same for the token at `depth`. Throws `errc::not_found`.
    template <class Place>
    Place step(const Place& parent, const pointer& path, std::size_t depth);
    /// Throws `errc::not_found`, saying why `parent` lacks the token at `depth`.
    [[noreturn]] void fail(const view& parent, const pointer& path, std::size_t depth);

    key_maker& keys() { return keys_; }

    /// A zero for an `on_disk`, or for a `disk_map` under the key that `token` spells.
    cursor begin_draft(const cursor& holder, std::string_view token);
    /// These do nothing without one.
    void store_draft();
    void drop_draft() noexcept { draft_.reset(); }

private:
    struct draft {
        cursor holder;
        std::string token;
        detached_value value;
    };

    /// Goes down to where `token` is looked up. A `$value` may be given or left out.
    template <class Place>
    Place opened(Place place, std::string_view token);
    /// The place for `copy`, which was read from `holder`.
    static view enter(const view& /*holder*/, std::string_view /*token*/, const view& copy) { return copy; }
    cursor enter(const cursor& holder, std::string_view token, const view& copy);

    dynamic_file* file_;
    std::optional<draft> draft_;
    key_maker keys_;
    alternative_names alternatives_;
};

}  // namespace tenure::detail::json
