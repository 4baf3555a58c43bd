#pragma once

#include <string>

#include "packed/packed_value.hpp"

namespace tenure::detail {

/// The slot of one element or entry of an allocation.
struct element_slot {
    type_id owner;  ///< The type that points at the allocation; for the root, its own.
    bool is_root;
    std::size_t index;
    const std::byte* bytes;
};

/// The steps of a JSON Pointer from the owner to the innermost value that holds these bytes of the element.
/// A key that is damaged, or has a part of more than `longest_key_bytes`, is named by its entry's index.
std::string steps_within(const schema& types, const allocation_source& source, const element_slot& element,
                         std::size_t offset_bytes, std::size_t size_bytes, std::size_t longest_key_bytes);

/// The step to an entry of a `disk_map`.
std::string key_step(const schema& types, type_id key, const unpacked& value);

}  // namespace tenure::detail
