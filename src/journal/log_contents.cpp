#include "journal/log_contents.hpp"

#include <algorithm>

#include "journal/assembler.hpp"

namespace tenure::detail {
namespace {

/// A block's header, the allocator's, and the pointer to it.
constexpr std::uint64_t block_overhead_bytes = 48;

/// Gives each byte of one allocation a number when it is inserted, and follows those through later splices.
struct byte_origins {
    rope layout{rope::tagging::ascending};
    std::uint64_t next_number = 0;

    /// Returns whether the record counts.
    bool apply(const record& change) {
        const auto replace = [this](std::uint32_t offset, std::uint32_t removed, std::uint32_t inserted) {
            layout.replace(offset, removed, inserted, std::exchange(next_number, next_number + inserted));
        };
        if (change.states_size()) {
            if (!is_present || change.size_bytes != layout.size_bytes())
                replace(0, layout.size_bytes(), change.size_bytes);
            is_present = true;
        } else if (change.kind == record_kind::free) {
            is_present = false;
        } else if (is_present && change.kind != record_kind::write) {
            replace(change.offset_bytes, change.removed_bytes, change.inserted_bytes);
        }
        return is_present;
    }

    bool is_present = false;
};

}  // namespace

allocation_id log_contents::window::number_of(allocation_id id) const noexcept {
    const auto number = static_cast<std::uint32_t>(id);
    return number < first || number > last ? allocation_id::none : allocation_id{number - first + 1};
}

const block* log_contents::window::find(allocation_id id) const noexcept {
    const unique_bytes* found = bytes.find(number_of(id));
    return found == nullptr ? nullptr : found->get();
}

log_contents::log_contents(const std::shared_ptr<disk_file>& disk, const header& fields,
                           std::uint32_t least_window_bytes)
    : disk_(*disk), fields_(fields), segments_(std::make_shared<file_segments>(disk, fields.cipher)) {
    std::uint64_t all_bytes = 0;
    {
        log_reader log(disk_, fields);
        const piece_table pieces = replay(log, nullptr, places_);
        end_ = log.log().end;
        extents_ = std::move(log.log().extents);
        bands_.assign(extents_.size(), UINT64_MAX);
        ids_ = pieces.ids();
        sizes_.trust_below(trusted_ids(log.log().file_bytes));
        for (const allocation_id id : ids_) all_bytes += (sizes_[id] = pieces.size_bytes(id)) + block_overhead_bytes;
    }
    window_bytes_ = std::max<std::uint64_t>(least_window_bytes, all_bytes / 16);
    if (!ids_.empty()) first_ = load_window(ids_.front(), all_bytes <= window_bytes_ ? all_bytes : window_bytes_ / 8);
}

std::uint32_t log_contents::size_bytes(allocation_id id) const noexcept {
    const std::uint32_t* size = sizes_.find(id);
    return size == nullptr ? 0 : *size;
}

segment_ref log_contents::segment_of(allocation_id id) const {
    const segment_place* place = places_.find(id);
    return place == nullptr ? nullptr : segments_->at(*place);
}

std::uint64_t log_contents::bands_of(allocation_id first, allocation_id last) const noexcept {
    const auto band = [this](allocation_id id) {
        return std::min<std::uint64_t>(static_cast<std::uint64_t>(id) * 64 / static_cast<std::uint64_t>(ids_.back()),
                                       63);
    };
    return UINT64_MAX << band(first) & UINT64_MAX >> (63 - band(last));
}

template <class Visit>
void log_contents::for_each_record(allocation_id first, allocation_id last, Visit visit) const {
    const std::uint64_t wanted = bands_of(first, last);
    for (std::size_t at = 0; at < extents_.size(); ++at) {
        if ((bands_[at] & wanted) == 0) continue;
        const bool is_newest = at + 1 == extents_.size(), is_unread = bands_[at] == UINT64_MAX;
        frame_reader frames(disk_, fields_, extents_[at]);
        std::uint64_t bands = 0;
        for (frame found; frames.cursor().position < (is_newest ? end_.position : extents_[at + 1].position);) {
            if (!frames.next(found)) report_change(disk_);
            if (!found.has_records()) continue;
            frames.open(found);
            record change;
            for (auto payload = found.records; !payload.empty() && decode_record(payload, change);) {
                if (is_unread) bands |= bands_of(change.id, change.id);
                if (change.id >= first && change.id <= last) visit(change);
            }
        }
        const log_cursor& end = frames.cursor();
        if ((is_newest && end.checksum != end_.checksum) || end.tag != (is_newest ? end_.tag : extents_[at + 1].tag))
            report_change(disk_);
        if (is_unread) bands_[at] = bands;
    }
}

/// It leaves out what is larger than a window, and has `first` in any other case.
log_contents::window log_contents::load_window(allocation_id first, std::uint64_t most_bytes) const {
    window loaded{static_cast<std::uint32_t>(first)};
    const auto is_wanted = [this](allocation_id id) { return size_bytes(id) != 0 && size_bytes(id) <= window_bytes_; };
    std::uint64_t bytes = 0;
    for (auto id = std::ranges::lower_bound(ids_, first); id != ids_.end(); ++id) {
        if (is_wanted(*id)) bytes += size_bytes(*id) + block_overhead_bytes;
        if (bytes > most_bytes && *id != first) break;
        loaded.last = static_cast<std::uint32_t>(*id);
    }
    loaded.bytes.trust_below(most_bytes / sizeof(unique_bytes));
    assembler building(loaded.bytes, 2 * most_bytes);
    for_each_record(first, allocation_id{loaded.last}, [&](record change) {
        if (!is_wanted(change.id)) return;
        change.id = loaded.number_of(change.id);
        building.apply(change);
    });
    building.finish();
    return loaded;
}

// A first reading tells where each byte of the end came from. Then any record's bytes can be put in their last place.
void log_contents::load_slice(allocation_id id, std::uint32_t offset_bytes) const {
    if (slice_.id != id) {
        byte_origins last;
        for_each_record(id, id, [&](const record& change) { last.apply(change); });
        slice_ = {id, std::move(last.layout)};
    }
    const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(window_bytes_, size_bytes(id) - offset_bytes));
    slice_.offset_bytes = offset_bytes;
    slice_.bytes.resize(size);
    std::vector<rope::run> wanted;
    slice_.origins.for_each(offset_bytes, size, [&](rope::run part) { wanted.push_back(part); });
    std::ranges::sort(wanted, {}, &rope::run::tag);

    byte_origins now;
    for_each_record(id, id, [&](const record& change) {
        if (!now.apply(change) || change.inserted == nullptr) return;
        now.layout.for_each(change.offset_bytes, change.inserted_bytes, [&](rope::run given) {
            const std::byte* from = change.inserted + (given.offset_bytes - change.offset_bytes);
            auto part =
                std::ranges::partition_point(wanted, [&](rope::run one) { return one.tag + one.bytes <= given.tag; });
            for (; part != wanted.end() && part->tag < given.tag + given.bytes; ++part) {
                const std::uint64_t first = std::max(part->tag, given.tag);
                const std::uint64_t end = std::min(part->tag + part->bytes, given.tag + given.bytes);
                std::copy(from + (first - given.tag), from + (end - given.tag),
                          slice_.bytes.data() + (part->offset_bytes - offset_bytes) + (first - part->tag));
            }
        });
    });
}

std::span<const std::byte> log_contents::bytes_from(allocation_id id, std::uint32_t offset_bytes) const {
    if (size_bytes(id) > window_bytes_) {
        if (slice_.id != id || offset_bytes - slice_.offset_bytes >= slice_.bytes.size()) load_slice(id, offset_bytes);
        return std::span(slice_.bytes).subspan(offset_bytes - slice_.offset_bytes);
    }
    const block* found = has_at_hand(id) ? first_.find(id) : current_.find(id);
    if (found == nullptr) {
        slice_ = {};
        current_ = {};
        current_ = load_window(id, window_bytes_);
        found = current_.find(id);
    }
    return std::span(bytes_of(found), found->count).subspan(offset_bytes);
}

void log_contents::read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept {
    try {
        while (!out.empty() && !failure_) {
            const auto at_hand = bytes_from(id, offset_bytes);
            const std::size_t count = std::min(at_hand.size(), out.size());
            std::copy_n(at_hand.data(), count, out.data());
            out = out.subspan(count);
            offset_bytes += static_cast<std::uint32_t>(count);
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
    std::ranges::fill(out, std::byte{0});
}

void log_contents::require_sound() const {
    if (failure_) std::rethrow_exception(failure_);
}

}  // namespace tenure::detail
