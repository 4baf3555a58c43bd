#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tenure/core/slot_format.hpp>

#include "memory/segment.hpp"

namespace tenure::detail {

/// Replaces `removed_bytes` at `offset_bytes` of an allocation by `inserted_bytes` new ones.
struct edit {
    allocation_id id;
    std::uint32_t offset_bytes;
    std::uint32_t removed_bytes;
    std::uint32_t inserted_bytes;
};

/// One commit, in the order in which it is logged: prepare, publish, free. No allocation is ever empty.
struct change_set {
    /// Logged whole, as `contents` has them now. An id that the file already has is replaced. None is also edited.
    std::span<const allocation_id> created;
    /// To allocations that the file has, each against the result of those before it.
    std::span<const edit> edits;
    /// What the edits insert, end to end.
    std::span<const std::byte> inserted;
    /// Allocations that the file has. They may have been edited, but `contents` no longer has them.
    std::span<const allocation_id> freed;
    /// What it erases by adding a note that says so. On a full disk, those bytes count as freed.
    std::uint64_t forsaken_bytes = 0;
};

/// The live allocations' bytes, encoded from memory on demand. The journal asks only from within its own calls.
class contents {
public:
    [[nodiscard]] virtual std::uint32_t size_bytes(allocation_id id) const noexcept = 0;
    /// Any range will do, also one that cuts through a slot.
    virtual void read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept = 0;
    /// A hint that these will soon be read.
    virtual void prefetch(std::span<const allocation_id> /*ids*/) const noexcept {}
    /// Whether reading it now costs no more than its size.
    [[nodiscard]] virtual bool has_at_hand(allocation_id /*id*/) const noexcept { return true; }
    /// If not, no allocation names a segment.
    [[nodiscard]] virtual bool may_have_segments() const noexcept { return false; }
    /// Null unless it names one.
    [[nodiscard]] virtual segment_ref segment_of(allocation_id /*id*/) const { return nullptr; }

protected:
    ~contents() = default;
};

}  // namespace tenure::detail
