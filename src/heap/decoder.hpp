#pragma once

#include <map>
#include <tenure/schema.hpp>

#include "heap/ledger.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// Makes native blocks from slots, without recursion: a block is handed to its owner empty, and filled later.
class decoder : public loader {
public:
    /// Fills the blocks that were claimed, and those that they claim in turn.
    void fill_pending();

protected:
    struct unfilled {
        block* elements = nullptr;
        const block_type* type = nullptr;
        unique_bytes slots;  ///< Null if they lie at the end of the block's own room.
        std::uint32_t count = 0;

        [[nodiscard]] const std::byte* slot(std::uint32_t index) const noexcept;
    };
    /// The slots that are being decoded. A block is filled a few at a time, each followed by what they own, so that
    /// little is in memory in both forms.
    struct slot_run {
        block* elements = nullptr;
        const block_type* type = nullptr;
        std::uint32_t first = 0, count = 0;
        const std::byte* slots = nullptr;
    };

    ~decoder();
    /// The caller owns the block at once.
    block* start(unique_bytes slots, const block_type& type, allocation_id id = allocation_id::none);
    /// In place of that, for an allocation that names a segment. Null for a null one.
    static block* start(segment_ref content);
    /// The block that `start` will use for this shared target, if it comes to that. Until then it is expired.
    block* promise(allocation_id id, const block_type& type);

    /// Those that a block had when it was started.
    [[nodiscard]] unique_bytes original_slots(const unfilled& started) const;

    std::vector<unfilled> pending_;
    unfilled finishing_;  ///< While the last run of its slots is the current one.
    slot_run current_;
    std::map<allocation_id, std::pair<block*, const block_type*>> promised_;
};

/// A weak slot that holds an id in the file, and none in memory.
struct expired_slot {
    allocation_id holder;
    std::uint32_t offset_bytes;
    allocation_id target;
};

/// The work of `heap::load`.
std::vector<expired_slot> load_image(image& state, const block_type& root, const schema& types,
                                     const std::string& file_name, table& into, ledger& owners);

}  // namespace tenure::detail
