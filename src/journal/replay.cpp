#include "journal/replay.hpp"

#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "core/short_copy.hpp"
#include "io/environment.hpp"
#include "io/relay.hpp"
#include "journal/assembler.hpp"

namespace tenure::detail {

namespace {

[[noreturn, gnu::noinline]] void refuse_record(const log_reader& log, const frame& found) {
    throw error(errc::corrupt, log.name(),
                formatted("the frame at offset {} holds an impossible record", found.offset));
}

/// The part of replay that needs no bytes of an allocation.
struct record_reader {
    log_reader& log;
    piece_table& pieces;
    by_segment_id<segment_place>& places;
    std::uint64_t oldest_extent;

    /// Decodes the records of the last frame, from `payload`, into `room()`, and calls `take` with each.
    template <class Room, class Take>
    void read(const frame& found, std::span<const std::byte> payload, Room room, Take take) const {
        const std::uint64_t extent = oldest_extent + log.extent_number();
        while (!payload.empty()) {
            record& change = room();
            if (!decode_record(payload, change) || !pieces.admits(change)) refuse_record(log, found);
            pieces.apply(change, extent);
            note_place(places, change);
            take(change);
        }
    }

    void read_all(assembler* bytes) const {
        record change;
        for (frame found; log.next(found);) {
            read(
                found, found.records, [&]() -> record& { return change; },
                [bytes](const record& one) { bytes == nullptr ? void() : bytes->apply(one); });
        }
    }
};

/// Records that one thread has read for another.
struct alignas(64) read_records {
    static constexpr std::size_t passed_bytes = 192 << 10;

    std::vector<std::byte> payloads;
    std::vector<record> records;
    bool is_last = false;

    void read_from(const record_reader& reader) {
        payloads.resize(passed_bytes + max_payload_bytes);
        records.clear();
        frame found;
        for (std::size_t used = 0; used + records.size() * sizeof(record) / 2 < passed_bytes;) {
            is_last = !reader.log.next(found);
            if (is_last) return;
            const std::span<std::byte> copy(payloads.data() + used, found.records.size());
            copy_short(copy.data(), found.records.data(), copy.size());
            used += copy.size();
            reader.read(
                found, copy, [this]() -> record& { return records.emplace_back(); }, [](const record& /*one*/) {});
        }
    }
};

/// False if there is no second thread to read while this one assembles.
bool assemble_beside(const record_reader& reader, assembler& bytes) {
    std::array<read_records, relay::buffer_count> buffers;
    const auto reading = relay::start([&](std::size_t number) { buffers[number].read_from(reader); });
    if (!reading) return false;
    for (bool is_last = false; !is_last;) {
        const read_records& next = buffers[reading->pass()];
        bytes.apply(next.records);
        is_last = next.is_last;
    }
    return true;
}

}  // namespace

piece_table replay(log_reader& log, image* state, by_segment_id<segment_place>& places, std::uint64_t oldest_extent) {
    const std::uint64_t file_bytes = log.log().file_bytes;
    piece_table pieces(oldest_extent, trusted_ids(file_bytes));
    std::optional<assembler> bytes;
    if (state != nullptr) {
        state->trust_below(trusted_ids(file_bytes));
        bytes.emplace(*state, 2 * file_bytes);
    }

    const record_reader reader{log, pieces, places, oldest_extent};
    if (!bytes || file_bytes < default_shared_work_bytes || !assemble_beside(reader, *bytes))
        reader.read_all(bytes ? &*bytes : nullptr);
    if (const auto incomplete = pieces.find_incomplete()) {
        throw error(errc::corrupt, log.name(),
                    formatted("the log, which ends at offset {}, lacks bytes of allocation {}", log.log().end.offset,
                              static_cast<std::uint32_t>(*incomplete)));
    }
    if (bytes) bytes->finish();
    return pieces;
}

piece_table replay(log_reader& log, image* state, segment_register& segments) {
    by_segment_id<segment_place> places;
    piece_table pieces = replay(log, state, places);
    if (log.log().head) segments.use_cipher(log.log().head->newest.cipher);
    segments.load(places, log.log().end.position);
    if (state == nullptr) return pieces;
    segments.named().for_each([&](allocation_id id, const segment_ref& content) { state->segments[id] = content; });
    return pieces;
}

}  // namespace tenure::detail
