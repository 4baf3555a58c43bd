#pragma once

#include <string_view>
#include <tenure/schema.hpp>
#include <vector>

#include "evolution/rules.hpp"
#include "schema/image_edit.hpp"

namespace tenure::detail {

/// What only the program's own code can make. Each value is written to a slot, and what it owns is added to the image.
class program_values {
public:
    /// Whether the program has a default for this record of the expected schema. If not, new fields are zero.
    [[nodiscard]] virtual bool has_default(type_id record) const = 0;
    virtual void write_default(type_id record, std::byte* slot, image_edit& into) = 0;
    /// If several structs are stored as the record: the default of each, as the root of an image.
    [[nodiscard]] virtual std::vector<image> rival_defaults(type_id record) const = 0;
    /// Calls one of `extra_rules::conversions`.
    virtual void write_converted(std::size_t function, const std::byte* from, std::byte* to, image_edit& into) = 0;
    /// The same, for as long as it is needed: values on disk may be converted long after the file was opened.
    [[nodiscard]] virtual std::shared_ptr<program_values> lasting_copy() const = 0;

protected:
    ~program_values() = default;
};

/// Rewrites `state` from the `stored` types to the `expected` ones, and returns the ids that it replaced or added,
/// the schema's among them. Added ids are ones that `state` lacked. What a dropped field owned stays in `state`,
/// unreachable; so does whatever was unreachable before, unconverted. No id is freed.
/// What stays on disk is converted, and may be refused, only when it is read.
///
/// A `survey` must have found no fault in `state`. Throws `errc::schema_mismatch` with every difference that would lose
/// data; `state` is then of no more use.
std::vector<allocation_id> convert(image& state, const schema& stored, const schema& expected, const extra_rules& rules,
                                   program_values* program, std::string_view file_name);

}  // namespace tenure::detail
