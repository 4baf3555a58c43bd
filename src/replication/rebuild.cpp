#include "replication/rebuild.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

#include "core/text_bytes.hpp"
#include "log/segment_sources.hpp"

namespace tenure::replication {

using namespace detail;

void rebuilt_file::publish() const {
    disk->sync();
    disk->publish();
    disk->sync_name();
}

void leave_room_after(disk_file& disk, const log_cursor& end, const header& fields) {
    const std::uint64_t size = disk.size(), unit = fields.alignment_bytes;
    const std::uint64_t needed = (std::max(size, end.offset + extent_closing_bytes) + unit - 1) / unit * unit;
    if (needed > size) disk.reserve(size, needed - size);
}

void fetch_segments(catalog& listed, chunk_ref state, std::span<const dated_id> packs, place_set wanted,
                    const segment_writer& write) {
    // A pack that cannot be read does no harm unless one of its segments is wanted.
    std::exception_ptr damage;
    for (auto pack = packs.begin(); pack != packs.end() && !wanted.empty(); ++pack) {
        try {
            const auto is_wanted = [&](const segment_place& place) { return wanted.contains(place); };
            if (std::ranges::none_of(listed.places_in(*pack), is_wanted)) continue;
            listed.for_each_segment(*pack, [&](const segment_place& place, std::span<const std::byte> bytes) {
                if (wanted.erase(place) != 0) write(place, bytes);
            });
        } catch (const store_damage&) {
            if (!damage) damage = std::current_exception();
        }
    }
    if (wanted.empty()) return;
    if (damage) std::rethrow_exception(damage);
    throw store_damage(state.name() + " needs a segment that none of its packs has", state);
}

rebuilt_file rebuild(catalog& listed, chunk_ref state, const std::filesystem::path& target, disk_file* donor) {
    const state_head wanted = listed.state(state);
    const header& fields = wanted.fields;
    std::unique_ptr<disk_file> disk = system_files().stage(
        target, {.permissions = static_cast<std::uint32_t>(wanted.permissions)}, std::filesystem::perms::unknown);
    const chunk_ref first = listed.first_needed(state);
    for (std::size_t index = first.index; index <= state.index; ++index) {
        listed.for_each_run(state.at(index), [&](const frame_run& run) {
            if (run.position >= fields.start.position) disk->write(run.offset, run.bytes);
        });
    }
    std::optional<outline> contents;
    try {
        contents.emplace(*disk, fields);
    } catch (const error& failure) {
        if (failure.code() != errc::corrupt) throw;
        throw store_damage("the chunks up to " + state.name() + " do not make a whole log", state);
    }

    place_set missing = contents->segments();
    const auto write = [&](const segment_place& place, std::span<const std::byte> bytes) {
        if (place.offset < first_extent_offset || place.offset >= max_position ||
            contents->has_frames_in(place.offset, bytes.size())) {
            throw store_damage(state.name() + " has a segment in the place of its log", state);
        }
        disk->write(place.offset, bytes);
    };
    std::string room;
    std::erase_if(missing, [&](const segment_place& place) {
        if (donor == nullptr || !read_segment(*donor, place, room)) return false;
        write(place, bytes_in(room));
        return true;
    });
    if (!missing.empty()) fetch_segments(listed, state, listed.packs_needed(state), std::move(missing), write);
    for (std::size_t copy = 0; copy < header_offsets.size(); ++copy) write_header(*disk, copy, fields);
    leave_room_after(*disk, contents->end(), fields);
    return {std::move(disk), std::move(*contents)};
}

}  // namespace tenure::replication
