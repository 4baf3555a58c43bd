#include "journal/segment_commit.hpp"

#include <tenure/core/error.hpp>

#include "core/scratch_list.hpp"
#include "core/text_bytes.hpp"
#include "log/checksum.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t most_gathered_bytes = 256 << 10;

}  // namespace

segment_commit::~segment_commit() {
    for (const segment_place& place : written_) space_.give_back(place);
}

void segment_commit::unname(allocation_id id) {
    const segment_ref* old = segments_.named().find(id);
    if (old == nullptr) return;
    unnamed_.push_back(id);
    departing_.emplace((*old)->place.offset, segment_register::departure{*old});
}

bool segment_commit::is_at_hand(const segment_ref& content) {
    const auto has = [&](const segment_register::departure_map& all) {
        const auto found = all.find(content->place.offset);
        return found != all.end() && found->second.content == content;
    };
    if (has(departing_)) return departing_.erase(content->place.offset) != 0;
    return has(segments_.departed()) && returning_.insert(content->place.offset).second;
}

void segment_commit::add(const change_set& changes, const contents& source) {
    for (const allocation_id id : changes.freed) unname(id);
    for (const allocation_id id : changes.created) unname(id);
    for (const allocation_id id : changes.created) {
        segment_ref content = source.segment_of(id);
        if (!content) continue;
        segments_.make_room(id);
        if (is_at_hand(content)) {
            named_.push_back({id, std::move(content)});
            continue;
        }
        const std::string_view bytes = content->read(room_);
        const auto size = stored_bytes(bytes);
        // Without this, an older release would take the file for damaged, and not for a newer one.
        log_.syncing().announce_segments();
        make_room(written_);
        write(id, bytes, log_.space().claim_segment(size));
    }
    flush();
}

// A damaged segment stays where it is: a copy of it would make its commit pass for a torn one.
bool segment_commit::move(allocation_id id, offset_bounds within, bool may_grow) {
    std::string_view bytes;
    try {
        bytes = (*segments_.named().find(id))->read(room_);
    } catch (const error& failure) {
        if (failure.code() != errc::corrupt) throw;
        return false;
    }
    const std::uint32_t size = stored_bytes(bytes);
    make_room(written_);
    const std::optional<std::uint64_t> offset =
        may_grow ? log_.space().claim_segment(size, within.floor) : space_.take(size, within);
    if (!offset) return false;
    write(id, bytes, *offset);
    unname(id);
    return true;
}

std::uint32_t segment_commit::stored_bytes(std::string_view content) const {
    const std::uint64_t size = std::uint64_t{content.size()} + (log_.cipher() != nullptr ? seal_bytes : 0);
    if (size > max_allocation_bytes) refuse_large_value();
    return static_cast<std::uint32_t>(size);
}

void segment_commit::write(allocation_id id, std::string_view bytes, std::uint64_t offset) {
    const std::uint64_t content_checksum = xxh3(bytes_in(bytes));
    segment_place& place = written_.emplace_back(segment_place{offset, content_checksum, stored_bytes(bytes)});
    if (log_.cipher() != nullptr) {
        room_.assign(bytes).append(seal_bytes, '\0');
        seal_part(*log_.cipher(), sealed_part::segment, offset, std::as_writable_bytes(std::span(room_)));
        bytes = room_;
        place.checksum = xxh3(bytes_in(bytes));
    }
    named_.push_back({id, segments_.source().at(place, content_checksum)});
    const auto room_bytes = static_cast<std::size_t>(space_.room_for(place.size_bytes));
    added_bytes_ += room_bytes;
    if (gathered_offset_ + gathered_.size() != place.offset || gathered_.size() + room_bytes > most_gathered_bytes) {
        flush();
        gathered_offset_ = place.offset;
    }
    const std::size_t padding_bytes = room_bytes - bytes.size();
    if (room_bytes > most_gathered_bytes) {
        log_.output().write(place.offset, bytes_in(bytes));
        gathered_offset_ += bytes.size();
    } else {
        gathered_ += bytes;
    }
    // Without this, what the space held before would outlast `compact`.
    gathered_.append(padding_bytes, '\0');
}

void segment_commit::flush() {
    log_.output().write(gathered_offset_, bytes_in(gathered_));
    gathered_.clear();
}

std::uint64_t segment_commit::removed_bytes() const noexcept {
    std::uint64_t bytes = 0;
    for (const auto& [offset, one] : departing_) bytes += space_.room_for(one.content->place.size_bytes);
    return bytes;
}

void segment_commit::finish(std::uint64_t start_position, std::vector<named_segment>& placed) noexcept {
    for (const allocation_id id : unnamed_) segments_.set(id, nullptr);
    auto next_written = written_.begin();
    for (named_segment& one : named_) {
        if (next_written != written_.end() && *next_written == one.content->place) {
            one.content->birth_position = one.content->seen_position = log_.position();
            placed.push_back(one);
            ++next_written;
        }
        segments_.set(one.id, std::move(one.content));
    }
    for (const std::uint64_t offset : returning_) segments_.departed().erase(offset);
    for (auto& [offset, one] : departing_) {
        one.last_position = start_position;
        one.death_position = log_.position();
        space_.note_departure(one.content->place);
    }
    segments_.departed().merge(departing_);
    written_.clear();
}

}  // namespace tenure::detail
