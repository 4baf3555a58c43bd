#include "replication/live_file.hpp"

#include <algorithm>
#include <thread>

namespace tenure::replication {

using namespace detail;
using namespace std::chrono_literals;

live_file::live_file(rebuilt_file published)
    : disk_(std::move(published.disk)), contents_(std::move(published.contents)) {
    for (const segment_place& place : contents_.segments()) segments_[place.offset] = {place};
}

// One that begins later reads the present header, and so needs nothing that is about to be overwritten.
void live_file::await_readers(std::uint64_t pin, std::uint64_t mark) {
    const auto deadline = std::chrono::steady_clock::now() + 500ms;
    const auto is_marked = [&] {
        const std::vector<position_range> marks = mark == 0 ? std::vector<position_range>() : disk_->marks_of_others();
        return !marks.empty() && marks.front().first < mark;
    };
    // In this order, since a reader sets its mark before it lets go of its pin.
    while (disk_->lowest_pin() < pin || is_marked()) {
        if (std::chrono::steady_clock::now() > deadline) throw in_use();
        std::this_thread::sleep_for(5ms);
    }
}

void live_file::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    // Without this, a crash or a reader could find the header leading to something else.
    if (offset < first_extent_offset || contents_.has_frames_in(offset, bytes.size())) throw in_use();
    auto first = segments_.lower_bound(offset);
    if (first != segments_.begin() && std::prev(first)->first + std::prev(first)->second.place.size_bytes > offset)
        --first;
    const auto end = segments_.lower_bound(offset + bytes.size());
    std::uint64_t death = 0;
    for (auto one = first; one != end; ++one) death = std::max(death, one->second.death_position);
    if (death == max_position) throw in_use();
    await_readers(std::max(contents_.fields().start.position, death), death);
    segments_.erase(first, end);
    disk_->write(offset, bytes);
}

void live_file::take(catalog& listed, chunk_ref first, chunk_ref state) {
    const state_head next = listed.state(state);
    // A follower guards segments only if the header speaks of them before their first commit.
    if (next.fields.has_segments != contents_.fields().has_segments) throw in_use();
    // A restored copy that goes on may count its headers from less, and the one with more would be believed.
    if (next.fields.generation <= contents_.fields().generation) throw in_use();
    const log_cursor start = contents_.end();
    // Until the first frame has its head, no reader sees any of them. The segments of the commits on the way are
    // absent.
    std::array<std::byte, frame_head_bytes> first_head{};
    frame_reader frames(*disk_, next.fields, start);
    for (std::size_t index = first.index; index <= state.index; ++index) {
        listed.for_each_run(state.at(index), [&](const frame_run& run) {
            frames.take_as_read(run.offset, run.bytes);
            bool fits = frames.cursor().offset == run.offset && frames.cursor().position == run.position;
            while (fits && frames.cursor().position < run.position + run.bytes.size())
                fits = contents_.read(frames, next.fields.has_segments).has_value();
            if (!fits) throw in_use();
            const std::size_t held = run.position == start.position ? first_head.size() : 0;
            std::ranges::copy(run.bytes.first(held), first_head.begin());
            write(run.offset + held, run.bytes.subspan(held));
        });
    }
    const log_cursor end = contents_.end();
    if (end.position != next.fields.synced_position || next.fields.salt != contents_.fields().salt) throw in_use();
    write(end.offset, std::array<std::byte, frame_head_bytes>{});

    outline::changes changed = contents_.take_changes();
    place_set missing = changed.named;
    std::erase_if(missing, [&](const segment_place& place) {
        const auto found = segments_.find(place.offset);
        if (found == segments_.end() || found->second.place != place) return false;
        found->second.death_position = max_position;
        return true;
    });
    const std::vector<dated_id> packs(next.packs.rbegin(), next.packs.rend());
    fetch_segments(listed, state, packs, std::move(missing),
                   [&](const segment_place& place, std::span<const std::byte> bytes) {
                       write(place.offset, bytes);
                       segments_[place.offset] = {place};
                   });
    leave_room_after(*disk_, end, next.fields);

    if (end.position != start.position) disk_->write(start.offset, first_head);
    // Each sync keeps a power cut from leaving a header without its frames, or both headers torn.
    for (std::size_t copy = 0; copy < header_offsets.size(); ++copy) {
        disk_->sync();
        write_header(*disk_, copy, next.fields);
    }
    // Without this, the older header could come back after what it leads to has been overwritten.
    disk_->sync();
    contents_.move_to(next.fields);
    for (const segment_place& place : changed.departed) segments_.at(place.offset).death_position = end.position;
}

bool live_file::apply(catalog& listed, chunk_ref first, chunk_ref state) {
    try {
        take(listed, first, state);
        return true;
    } catch (const in_use&) {
        return false;
    }
}

}  // namespace tenure::replication
