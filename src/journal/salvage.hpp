#pragma once

#include <filesystem>
#include <string>
#include <tenure/core/options.hpp>
#include <vector>

#include "io/disk.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// All that can be replayed of a damaged file, also past breaks in its log and from its spares.
/// Pointers in it may dangle.
struct remains {
    struct range {
        allocation_id id;
        std::uint32_t offset_bytes;
        std::uint32_t size_bytes;
    };

    file_identity original;
    std::shared_ptr<const segment_source> segments;  ///< If there are any, the file stays open and pinned.
    std::unique_ptr<log_pin> pin;
    image state;
    /// Bytes that no intact record gives, by id and offset. They are zero in `state`.
    std::vector<range> unknown;
    /// Allocations that may lack a change, since a stretch of the log was lost after they were stated. Ascending.
    std::vector<allocation_id> doubtful;
    /// Those among them that may be longer than they are here, by any number of bytes. Ascending.
    std::vector<allocation_id> unsized;
    /// For an allocation that was all stated between the same two losses, one more than the number of losses before.
    id_table<std::uint64_t> stretches;
    /// A line for each lost stretch. With none, `state` is what opening gives.
    std::vector<std::string> losses;

    /// Whether no loss lies between what is known of the two, so that an id in one means the other as it is here.
    [[nodiscard]] bool are_of_one_stretch(allocation_id one, allocation_id other) const noexcept {
        const std::uint64_t *first = stretches.find(one), *second = stretches.find(other);
        return first != nullptr && second != nullptr && *first != 0 && *first == *second;
    }
};

/// Throws `errc::io`, `errc::newer_format`, or what opening does if no trace of a log is left.
remains read_remains(const std::filesystem::path& path, const options& settings);

}  // namespace tenure::detail
