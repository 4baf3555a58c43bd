#pragma once

#include <optional>
#include <tenure/core/block.hpp>
#include <vector>

#include "journal/change_set.hpp"
#include "journal/record.hpp"
#include "journal/rope.hpp"

namespace tenure::detail {

/// Some bytes of an allocation, and those that take their place.
struct replacement {
    std::uint32_t old_offset, old_bytes;
    std::span<const std::byte> fresh;
};

/// What some records make of the bytes of one allocation. The bytes that they do not touch are never read.
class revision {
public:
    static constexpr std::uint32_t nowhere = UINT32_MAX;

    /// How the size came about, without a look at the bytes.
    struct outline {
        std::uint32_t size_bytes = 0;         ///< 0 if the allocation is absent.
        std::uint32_t grows_at = nowhere;     ///< The offset of the last insertion.
        std::uint32_t shifts_from = nowhere;  ///< Before this offset, no byte has moved.
        std::uint32_t stale_from = nowhere;   ///< From this offset on, the writer's guards went stale.
        bool only_grows = true;               ///< Whether every record overwrites or appends.
        bool shrinks_within = false;          ///< Whether a record removes bytes before the end.
    };
    /// Of records without a `free`, on an allocation of so many bytes, or 0. Nothing if one of them does not fit.
    [[nodiscard]] static std::optional<outline> outline_of(std::span<const record> records, std::uint32_t old_bytes);

    /// Has the old bytes, and is shown what replaces them.
    class subject {
    public:
        virtual void read_old(std::uint32_t offset, std::span<std::byte> out) const noexcept = 0;
        /// A hint that bytes at this offset will soon be replaced.
        virtual void prefetch(std::uint32_t offset) const noexcept = 0;
        virtual void replace(const replacement& part) = 0;

    protected:
        ~subject() = default;
    };

    /// All the bytes. Null if the records leave some unknown.
    [[nodiscard]] static unique_bytes assemble(std::span<const record> records, std::span<const std::byte> old);
    /// Shows what differs, ascending. Where bytes move, it covers whole elements of `stride`. False if the records
    /// leave some bytes unknown.
    [[nodiscard]] bool for_each(std::span<const record> records, const outline& result, std::uint32_t old_bytes,
                                std::uint32_t stride, subject& bytes);

private:
    [[nodiscard]] bool for_each_in_place(std::span<const record> records, std::uint32_t old_bytes,
                                         std::uint32_t size_bytes, subject& bytes);

    std::vector<std::uint64_t> order_;
    std::vector<std::byte> bytes_;
};

}  // namespace tenure::detail
