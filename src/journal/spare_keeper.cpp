#include "journal/spare_keeper.hpp"

#include <algorithm>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>

namespace tenure::detail {
namespace {

// These two bound the search for what leads on from the root.
constexpr std::size_t most_met = 256;
constexpr std::size_t most_read_bytes = 16 << 10;

constexpr std::uint64_t shortest_interval_bytes = 512;
constexpr std::uint64_t longest_interval_bytes = 4 << 20;

}  // namespace

spare_keeper::spare_keeper(disk_file& disk, journal_writer& writer, const contents& source)
    : disk_(disk), writer_(writer), source_(source), opened_position_(writer.log().position()) {
    // So that no commit allocates for us.
    for (spare* each : {&stored_.front(), &stored_.back(), &draft_}) each->records.reserve(spare::max_record_bytes);
    met_.reserve(most_met);
}

void spare_keeper::renew_changed() noexcept {
    try {
        renew(false);
    } catch (const std::exception&) {
        // The commit stands. A failed write is reported by the next one; a lack of space may pass.
    }
    // A spare then lags by at most an eighth of this writer's work, and its cost vanishes beside that of the commits.
    const std::uint64_t position = writer_.log().position();
    const std::uint64_t interval = std::max<std::uint64_t>((position - opened_position_) / 8, 4 * read_bytes_);
    due_position_ = position + std::clamp(interval, shortest_interval_bytes, longest_interval_bytes);
}

void spare_keeper::renew_synced() { renew(true); }

void spare_keeper::finish() noexcept {
    try {
        if (writer_.log().position() != opened_position_) renew(true);
    } catch (const std::exception&) {
        // Salvage goes by a spare's checksum and position, so one that is torn or old misleads nobody.
    }
}

void spare_keeper::renew(bool synced) {
    read_bytes_ = 0;
    gather_schema();
    store(0, synced);
    gather_root();
    store(1, synced);
}

void spare_keeper::gather_schema() {
    draft_.records.clear();
    add(allocation_id::schema, room_bytes_);
}

/// Breadth first. The journal knows no types, so any four bytes that name an allocation count as a pointer: a wrong
/// guess only wastes room. What points nowhere is data rather than the way to it, and is left out.
void spare_keeper::gather_root() {
    draft_.records.clear();
    met_.clear();
    meet_targets(add(allocation_id::root, room_bytes_));
    // In a small file this would soon be a second copy of everything.
    const auto limit_bytes = static_cast<std::size_t>(
        std::min<std::uint64_t>(draft_.records.size() + writer_.pieces().live_bytes() / 16, room_bytes_));
    for (std::size_t next = 0; next < met_.size() && read_bytes_ < most_read_bytes; ++next) {
        const std::size_t size_before = draft_.records.size();
        if (!meet_targets(add(met_[next], limit_bytes))) draft_.records.resize(size_before);
    }
}

std::span<const std::byte> spare_keeper::add(allocation_id id, std::size_t limit_bytes) {
    const std::uint32_t size = writer_.pieces().size_bytes(id);
    const std::size_t start = draft_.records.size();
    const std::uint64_t end = start + whole_record_bytes(id, size);
    if (size == 0 || end > limit_bytes || !source_.has_at_hand(id) || writer_.names_segment(id)) return {};
    draft_.records.resize(static_cast<std::size_t>(end));
    const std::span bytes(encode_head(&draft_.records[start], {record_kind::whole, id, size, 0, size, size}), size);
    source_.read(id, 0, bytes);
    read_bytes_ += size;
    return bytes;
}

bool spare_keeper::meet_targets(std::span<const std::byte> bytes) {
    bool any = false;
    for (; bytes.size() >= pointer_stride; bytes = bytes.subspan(1)) {
        const auto id = load_little<allocation_id>(bytes.data());
        if (id <= allocation_id::root || !writer_.pieces().has(id) || std::ranges::find(met_, id) != met_.end())
            continue;
        if (met_.size() == most_met) return true;
        met_.push_back(id);
        any = true;
    }
    return any;
}

void spare_keeper::store(std::size_t copy, bool synced) {
    spare& stored = stored_[copy];
    if (!synced && stored.position != 0 && stored.records == draft_.records) return;
    draft_.position = writer_.log().position();
    draft_.synced = synced;
    stored.position = 0;
    try {
        write_spare(disk_, copy, writer_.log().committed_header(), draft_);
    } catch (const error& failure) {
        if (failure.code() != errc::disk_full) writer_.log().syncing().note_failure();
        throw;
    }
    written_bytes_ += spare::page_share_bytes;
    std::swap(stored, draft_);
}

}  // namespace tenure::detail
