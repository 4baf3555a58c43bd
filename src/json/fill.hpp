#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tenure/dynamic_file.hpp>
#include <tenure/value.hpp>

namespace tenure::detail::json {

/// Whether a floating type may take the nearest number that it has.
enum class rounding { allowed, refused };

/// Replaces the value at `place`, which messages call `pointer`, with what `content` describes. It throws
/// `errc::schema_mismatch` wherever it meets a misfit, and undoes nothing itself.
void fill(const cursor& place, const value& content, std::string_view pointer, rounding numbers = rounding::allowed);

/// The same for a string, which a vector or array of bytes takes too.
void fill_bytes(const cursor& place, const value& text, std::string_view pointer);

/// The same for a row, whose scalars may also be as SQL has them. Messages name the `column` that holds the whole value
/// or, if that is empty, the field.
void fill_row(const cursor& place, const value& content, std::string_view column);

/// Turns the keys of JSON objects back into the keys of maps, in scratch files.
class key_maker {
public:
    /// Empty if `text` is no key of this map's type. It lasts until the next call.
    std::optional<view> make(const view& map, std::string_view text);
    /// The value under this key, added if it is missing.
    std::optional<cursor> insert(const cursor& map, std::string_view text);
    /// Stores a copy under this key, and returns whether that is new.
    std::optional<bool> assign(const cursor& map, std::string_view text, const view& mapped);
    /// Why one of those came back empty.
    static std::string misfit(const view& map, std::string_view text);

private:
    std::map<type_id, dynamic_file> files_;
};

}  // namespace tenure::detail::json
