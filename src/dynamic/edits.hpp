#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "dynamic/store.hpp"

/// The changes that cursors make, as prepare, publish and free. Each runs within `dynamic_store::edit`, on a place
/// that is current and of the right kind.
namespace tenure::detail {

/// A slot's bytes outside any allocation.
using loose_slot = std::vector<std::byte>;

loose_slot zero_slot(const dynamic_store& store, type_id type);

/// Makes a copied slot of `source` own copies of its own in `store`, for a place in the allocation `parent`.
void retain_slot(dynamic_store& store, type_id type, std::byte* copy, const dynamic_store& source,
                 allocation_id parent);

/// Writes a string into a zero slot that is bound for `parent`.
void prepare_text(dynamic_store& store, type_id type, std::string_view text, std::byte* slot, allocation_id parent);

/// Puts a prepared slot in the place, and then releases what the old one owned.
void overwrite(dynamic_store& store, const dynamic_place& place, const loose_slot& fresh);

/// Moves the value into a new holder, which is returned, and leaves zero.
dynamic_place transfer_out(dynamic_store& store, const dynamic_place& place);
/// Moves a holder's value into the place, and frees the holder. Throws `errc::cycle`.
void transfer_in(dynamic_store& store, const dynamic_place& place, const dynamic_place& holder);

/// Of a vector. New elements are zero.
void insert_elements(dynamic_store& store, const dynamic_place& vector, std::size_t index, std::size_t count);
void erase_elements(dynamic_store& store, const dynamic_place& vector, std::size_t index, std::size_t count);

/// Makes room for a key that the map lacks, and returns the entry. `prepare_key` fills in the key's zero slot.
std::uint32_t insert_entry(dynamic_store& store, const dynamic_place& map, std::string_view key,
                           const std::function<void(std::byte* slot, allocation_id parent)>& prepare_key);
void erase_entry(dynamic_store& store, const dynamic_place& map, std::string_view key, std::uint32_t entry);

}  // namespace tenure::detail
