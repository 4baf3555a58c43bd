#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <tenure/core/compiler.hpp>
#include <tenure/core/place.hpp>
#include <vector>

/// Finds what an old and a new sequence have in common, so that a few insertions, erasures or moves cost their own
/// size. The searches are bounded, and any answer is a correct one: at worst it says that everything changed.
namespace tenure::detail {

/// Consecutive elements of the new sequence.
struct piece {
    enum class of : std::uint8_t {
        kept,   ///< Old elements, in order with the other kept ones.
        moved,  ///< Old elements from anywhere.
        fresh,
    };

    of what;
    std::uint32_t from;  ///< In the old sequence, unless they are fresh.
    std::uint32_t count;
};

struct TENURE_API alignment {
    /// End to end they make the new sequence. Unless either is empty, at least one is kept.
    std::vector<piece> pieces;
    /// The elements, by their new indexes, that may differ from the old ones that the pieces put there.
    std::vector<run> changed;

    /// Whether all of the old elements stay where they are, and no others come.
    [[nodiscard]] bool is_in_place(std::size_t old_count) const noexcept {
        return pieces.size() == 1 && pieces[0].what == piece::of::kept && pieces[0].count == old_count;
    }
    void add(piece next);
    /// Makes it the alignment of two longer sequences, which begin with `count` equal elements.
    void put_after_equal(std::size_t count);
};

/// An alignment as a plan for a container that changes only at its ends. One run of elements stays where it is, and
/// those around it are taken off and added again.
struct TENURE_API refill {
    static constexpr std::uint32_t no_source = UINT32_MAX;

    /// With `is_equal(old index, new index)`, both ends can change, and the run with the most equal elements stays.
    /// Without, only the back can. If the elements cannot move, those that do not stay count as fresh.
    refill(const alignment& plan, std::size_t old_count, bool elements_move,
           const std::function<bool(std::uint32_t, std::uint32_t)>& is_equal);

    run staying{0, 0};                   ///< By old indexes.
    std::uint32_t first_staying = 0;     ///< Its new index.
    std::vector<std::uint32_t> sources;  ///< The old index for each new one.
    std::vector<bool> survives;          ///< By old index.
};

/// Elements that are equal exactly if their bytes are.
struct flat_pair {
    const void* old;
    std::size_t old_count;
    const void* fresh;
    std::size_t fresh_count;
    std::size_t stride;
};

/// It moves nothing. Changed elements that lie near each other are one run, with those between them.
[[nodiscard]] TENURE_API alignment align_flat(const flat_pair& both);
/// The runs alone, of two sequences of one length.
[[nodiscard]] TENURE_API std::vector<run> changed_runs(const flat_pair& both);

/// Hashes of some parts of a value. The more of them two values share, the more alike those are.
using sketch = std::array<std::uint64_t, 8>;

/// Elements that only their type can compare.
class object_pair {
public:
    enum class side : std::uint8_t { old, fresh };

    /// It may say no where it is not sure.
    virtual bool equal(std::size_t old_index, std::size_t fresh_index) = 0;
    /// Equal elements have equal fingerprints, on either side.
    virtual std::uint64_t fingerprint_of(side list, std::size_t index) = 0;
    virtual sketch sketch_of(side list, std::size_t index) = 0;

protected:
    ~object_pair() = default;
};

/// The first elements of the two are taken to differ.
[[nodiscard]] TENURE_API alignment align_objects(object_pair& both, std::size_t old_count, std::size_t fresh_count);

/// Of at most a few KiB of the bytes, and their number.
[[nodiscard]] TENURE_API std::uint64_t hash_sample(const void* bytes, std::size_t size_bytes,
                                                   std::uint64_t seed) noexcept;
[[nodiscard]] TENURE_API sketch sketch_bytes(const void* bytes, std::size_t size_bytes) noexcept;

/// The swaps that bring the element at `order[i]` to each `i`.
[[nodiscard]] TENURE_API std::vector<index_pair> swaps_for(std::vector<std::uint32_t> order);

}  // namespace tenure::detail
