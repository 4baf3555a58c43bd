#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/json/text.hpp>
#include <vector>

/// Any file as a JSON document. A `pointer` is a JSON Pointer (RFC 6901) into that document: a bad one throws
/// `errc::malformed`, and one that leads nowhere `errc::not_found`.
namespace tenure::json {

/// Writes a stored value so that `set` can rebuild it exactly, sharing included.
[[nodiscard]] TENURE_API std::string dump(const view& stored, const dump_options& settings = {});
/// The same in pieces. Throws `errc::io` as soon as `out` fails.
TENURE_API void dump(std::ostream& out, const view& stored, const dump_options& settings = {});

/// A new file in memory that holds `content`, for `backup` to save. It needs about half the memory of a `set` at the
/// root, which must be able to roll back. Throws `errc::schema_mismatch` as that does.
[[nodiscard]] TENURE_API dynamic_file to_file(const schema& types, const value& content);

[[nodiscard]] TENURE_API view at(const view& root, std::string_view pointer);

/// A map's key as a dump and a pointer spell it, before the pointer's escapes.
[[nodiscard]] TENURE_API std::string key_token(const view& key);

struct part {
    /// What to append to the parent's pointer, such as "/title". Empty where JSON shows the two as one.
    std::string pointer;
    view value;
};

/// The values that `stored` holds directly, in the order in which `dump` writes them.
[[nodiscard]] TENURE_API std::vector<part> parts(const view& stored);

// Each edit is one transaction. What does not suit the stored type throws `errc::schema_mismatch` with its pointer.
// As after any edit, a cycle that the root no longer reaches waits for `collect`.

/// Replaces the value at `pointer`, or adds it under a new key or at the end of a vector.
TENURE_API void set(dynamic_file& file, std::string_view pointer, const value& content);
/// The same for a string, or for a vector or array of bytes.
TENURE_API void set_bytes(dynamic_file& file, std::string_view pointer, std::string_view bytes);
/// Erases an element or an entry, or empties a field that is an optional, box or shared.
TENURE_API void remove(dynamic_file& file, std::string_view pointer);
/// Applies a JSON Patch (RFC 6902). A `test` that does not hold throws `errc::test_failed`.
TENURE_API void patch(dynamic_file& file, const value& operations);

}  // namespace tenure::json
