#pragma once

#include "replication/catalog.hpp"
#include "replication/outline.hpp"

/// Writing a store's state into a file.
namespace tenure::replication {

/// A file that is to take the place of another, and has not yet. It has the writer's lock of both.
struct rebuilt_file {
    std::unique_ptr<detail::disk_file> disk;
    outline contents;

    void publish() const;
};

/// It takes from `donor`, which may be null, the segments that are in the same place there.
[[nodiscard]] rebuilt_file rebuild(catalog& listed, chunk_ref state, const std::filesystem::path& target,
                                   detail::disk_file* donor = nullptr);

using segment_writer = std::function<void(const detail::segment_place&, std::span<const std::byte>)>;
/// Finds each of the `wanted` in the packs, for the state that this chunk completes.
void fetch_segments(catalog& listed, chunk_ref state, std::span<const dated_id> packs, place_set wanted,
                    const segment_writer& write);

/// Makes the file long enough for a writer to go on from `end`.
void leave_room_after(detail::disk_file& disk, const detail::log_cursor& end, const detail::header& fields);

}  // namespace tenure::replication
