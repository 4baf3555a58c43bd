#include "journal/replay.hpp"

#include <fmt/format.h>

#include <tenure/core/error.hpp>

#include "journal/assembler.hpp"

namespace tenure::detail {

piece_table replay(log_reader& log, image* state, by_segment_id<segment_place>& places, std::uint64_t oldest_extent) {
    const std::uint64_t file_bytes = log.log().file_bytes;
    piece_table pieces(oldest_extent, trusted_ids(file_bytes));
    std::optional<assembler> bytes;
    if (state != nullptr) {
        state->trust_below(trusted_ids(file_bytes));
        bytes.emplace(*state, 2 * file_bytes);
    }

    for (frame found; log.next(found);) {
        const std::uint64_t extent = oldest_extent + log.extent_number();
        record change;
        for (auto payload = found.payload(); !payload.empty();) {
            if (!decode_record(payload, change) || !pieces.admits(change)) {
                throw error(errc::corrupt, log.name(),
                            fmt::format("the frame at offset {} holds an impossible record", found.offset));
            }
            if (change.kind != record_kind::write) pieces.apply(change, extent);
            note_place(places, change);
            if (bytes) bytes->apply(change);
        }
    }
    if (const auto incomplete = pieces.find_incomplete()) {
        throw error(errc::corrupt, log.name(),
                    fmt::format("the log, which ends at offset {}, lacks bytes of allocation {}", log.log().end.offset,
                                static_cast<std::uint32_t>(*incomplete)));
    }
    if (bytes) bytes->finish();
    return pieces;
}

piece_table replay(log_reader& log, image* state, segment_register& segments) {
    by_segment_id<segment_place> places;
    piece_table pieces = replay(log, state, places);
    segments.load(places, log.log().end.position);
    if (state == nullptr) return pieces;
    segments.named().for_each([&](allocation_id id, const segment_ref& content) { state->segments[id] = content; });
    return pieces;
}

}  // namespace tenure::detail
