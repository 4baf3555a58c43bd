#pragma once

#include <cstdint>
#include <string>
#include <tenure/dynamic_file.hpp>

/// Values of any type, made and read through descriptors alone.
namespace samples {

/// Whether strings, integers and dynamic values fit their slots, or need allocations.
enum class tier { in_slot, owning };

/// Fills a zero place with a value that depends on `seed`. Vectors and maps get three elements, and a variant its last
/// alternative, unless `seed` is odd. The type must not be recursive.
void fill(tenure::dynamic_file& file, const tenure::cursor& place, tier size, int seed);

/// The whole value as text. A shared is shown by its target alone.
std::string render(const tenure::view& value);

/// The middle element, the last field or the content of a filled place; for anything else, the place itself.
tenure::cursor inner(const tenure::cursor& place);

/// How often a shape goes through each ending: `TENURE_TRIPS`, or else 1000 if this build is fast and 4 if not.
int trips();

/// The schema whose root `describe(builder)` returns.
template <class Describe>
tenure::schema schema_of(Describe describe) {
    tenure::schema_builder builder;
    return builder.finish(describe(builder));
}

}  // namespace samples
