#pragma once

#include <array>
#include <map>
#include <vector>

#include "journal/record.hpp"
#include "journal/rope.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// Builds the bytes of allocations from records, in time and memory in proportion to the records, whatever sizes they
/// claim. Which bytes are known is for a `piece_table` to say; the others are left unwritten.
class assembler {
public:
    /// Sizes that records claim without giving the bytes are believed, and allocated, up to `credible_bytes` in all.
    assembler(image& state, std::uint64_t credible_bytes) : state_(state), credible_bytes_(credible_bytes) {}

    /// The piece table must have admitted it.
    void apply(const record& change);
    void apply(std::span<const record> changes);
    /// Leaves out an allocation.
    void discard(allocation_id id) noexcept;
    /// Completes the image, each block at its exact size.
    void finish();

private:
    /// An allocation that is too large to move at every splice, or claims too much to be allocated. The splices are
    /// gathered, and made in place once they come to a share of its size.
    /// The tags of its layout are addresses: in `base`, from `added_address` in `added`, or else nowhere.
    struct draft {
        static constexpr std::uint64_t added_address = std::uint64_t{1} << 33;
        static constexpr std::uint64_t no_address = std::uint64_t{1} << 63;

        rope layout{rope::tagging::ascending};
        unique_bytes base;
        std::vector<std::byte> added;
        std::uint64_t refused_bytes = 0;  ///< `gathered_bytes` when its size was last not believed.

        [[nodiscard]] std::uint64_t gathered_bytes() const noexcept;
        [[nodiscard]] std::uint32_t unknown_bytes() const noexcept;
        [[nodiscard]] unique_bytes settle();
        std::byte* bytes_at(std::uint64_t address) noexcept;
        void splice(std::uint32_t offset_bytes, std::uint32_t removed_bytes, std::uint32_t inserted_bytes,
                    const std::byte* inserted);
        void apply(const record& change);
    };

    /// A small write into a block, held back while its cache line is fetched.
    struct delayed_write {
        std::byte* to = nullptr;
        std::uint32_t count = 0;
        std::array<std::byte, 16> bytes{};
    };

    void delay(std::byte* to, const record& change) noexcept;
    void do_delayed_writes() noexcept;
    bool believe(std::uint32_t claimed_bytes) noexcept;
    void begin(const record& change);
    void apply_generally(const record& change);
    void change_block(unique_bytes& bytes, const record& change);
    void resize_end(unique_bytes& bytes, allocation_id id, std::uint32_t size_bytes);
    void change_draft(draft& spliced, const record& change);

    image& state_;
    std::map<allocation_id, draft> drafts_;  ///< The image has null for these.
    std::vector<allocation_id> roomy_;       ///< Among these are all blocks with room to spare.
    std::uint64_t credible_bytes_;
    std::array<delayed_write, 32> delayed_;
    std::size_t delayed_count_ = 0;
};

}  // namespace tenure::detail
