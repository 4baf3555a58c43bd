#pragma once

#include <unordered_map>

#include "edit/cell.hpp"
#include "heap/decoder.hpp"

namespace tenure::detail {

/// The allocations that a file has and a follower's heap lacks.
class unowned_source {
public:
    /// Gives up its bytes. Null if there is none.
    [[nodiscard]] virtual unique_bytes take(allocation_id id) noexcept = 0;
    /// The one that the allocation names in the file, or null.
    [[nodiscard]] virtual segment_ref segment_of(allocation_id id) const = 0;

protected:
    ~unowned_source() = default;
};

/// Decodes the slots of another writer's commits into plain values, for a ledger that is mirroring. What they point at
/// is decoded too, unless the heap has it.
class arrivals final : decoder {
public:
    arrivals(const table& allocations, unowned_source& unowned, const std::string& file_name) noexcept
        : table_(allocations), unowned_(unowned), file_name_(file_name) {}
    arrivals(const arrivals&) = delete;
    arrivals& operator=(const arrivals&) = delete;
    ~arrivals();

    // The cells last as long as this does. These throw `errc::schema_mismatch` for a slot that the type cannot hold.
    [[nodiscard]] cell& elements(const block_type& type, std::span<const std::byte> slots);
    /// Of a type that has `decode`, or whose slots are its values. `old` is what they are to replace.
    [[nodiscard]] cell& values(const slot_type& type, std::span<const std::byte> slots, const void* old = nullptr);

private:
    /// A shared target that is new to the heap, or the name of one. It is held by one reference.
    struct new_target {
        block* elements;
        const block_type* type;
        bool is_claimed = false;
    };

    block* claim(const std::byte* pointer, const block_type& type) override;
    block* claim_weak(const std::byte* pointer, const block_type& type) override;
    [[noreturn]] void refuse(const std::byte* slot, const char* problem = "the value is impossible") override;

    block* start_unowned(allocation_id id, const block_type& type);
    block* stand_in_for(const entry& lent, const block_type& type);
    /// Null for a target that the heap had before.
    new_target* new_target_for(const std::byte* pointer, const block_type& type);
    void require_type(const block_type& found, const block_type& expected);

    const table& table_;
    unowned_source& unowned_;
    const std::string& file_name_;
    std::vector<cell_ref> cells_;
    std::unordered_map<allocation_id, new_target> targets_;
};

}  // namespace tenure::detail
