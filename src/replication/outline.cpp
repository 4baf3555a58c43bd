#include "replication/outline.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "journal/record.hpp"

namespace tenure::replication {

using namespace detail;

outline::outline(disk_file& disk, const header& fields, const std::function<void(const log_cursor&)>& visit) {
    frame_reader frames(disk, fields, fields.start);
    end_ = frames.cursor();
    while (end_.position < fields.synced_position && read(frames, fields.has_segments)) {
        if (visit) visit(end_);
    }
    if (end_.position != fields.synced_position || end_.tag != fields.synced_tag)
        throw error(errc::corrupt, disk.name(), formatted("the log is damaged at offset {}", end_.offset));
    take_changes();
    move_to(fields);
}

std::optional<frame> outline::read(frame_reader& frames, bool has_segments) {
    frame found;
    if (!frames.next(found)) return std::nullopt;
    if (found.kind == frame_kind::extent) extents_.push_back(found.start());
    if (has_segments && found.has_records()) {
        frames.open(found);
        record change;
        for (auto rest = found.records; !rest.empty();) {
            if (!decode_record(rest, change)) return std::nullopt;
            const segment_place* old = places_.find(change.id);
            if (old == nullptr && change.kind != record_kind::segment) continue;
            const segment_place before = old != nullptr ? *old : segment_place{};
            places_before_.try_emplace(change.id, before);
            note_place(places_, change);
            if (const segment_place* now = places_.find(change.id); now == nullptr || *now != before)
                dead_bytes_ += before.size_bytes;
        }
    }
    end_ = frames.cursor();
    return found;
}

outline::changes outline::take_changes() {
    changes found;
    for (const auto& [id, before] : places_before_) {
        const segment_place* now = places_.find(id);
        if (now != nullptr) found.named.insert(*now);
        if (before.size_bytes != 0) found.departed.insert(before);
        segment_bytes_ += std::uint64_t{now != nullptr ? now->size_bytes : 0} - before.size_bytes;
    }
    places_before_.clear();
    std::erase_if(found.departed, [&](const segment_place& place) { return found.named.contains(place); });
    return found;
}

void outline::move_to(const header& fields) {
    std::erase_if(extents_, [&](const extent_start& one) { return one.position < fields.start.position; });
    fields_ = fields;
}

bool outline::has_frames_in(std::uint64_t offset, std::uint64_t bytes) const noexcept {
    for (auto one = extents_.begin(); one != extents_.end() && one->position < fields_.synced_position; ++one) {
        const std::uint64_t next = one + 1 == extents_.end() ? max_position : one[1].position;
        const std::uint64_t end = one->offset + std::min(next, fields_.synced_position) - one->position;
        if (one->offset < offset + bytes && offset < end) return true;
    }
    return false;
}

place_set outline::segments() const {
    place_set all;
    places_.for_each([&](allocation_id /*id*/, const segment_place& place) { all.insert(place); });
    return all;
}

}  // namespace tenure::replication
