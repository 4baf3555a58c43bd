#include "journal/salvage.hpp"

#include <algorithm>
#include <map>

#include "core/formatted.hpp"
#include "io/environment.hpp"
#include "journal/assembler.hpp"
#include "journal/replay.hpp"
#include "journal/stretches.hpp"

namespace tenure::detail {
namespace {

/// Unknown bytes cost memory that the file does not vouch for, so only this much beyond its size is spent on them.
constexpr std::uint64_t unknown_allowance_bytes = 64 << 20;

/// What a stretch shows of the size that an allocation had at its start.
struct size_clue {
    std::int64_t size_bytes = 0;    ///< The least that its edits fit in, unless `exact`.
    std::int64_t growth_bytes = 0;  ///< By the records read so far.
    bool exact = false;
    bool complete = false;  ///< Whether later records can tell no more.
};

/// For each allocation that the records change before they replace or free it.
std::map<allocation_id, size_clue> size_clues(std::span<const std::byte> records) {
    std::map<allocation_id, size_clue> clues;
    for (record change; !records.empty() && decode_record(records, change);) {
        if (change.kind == record_kind::whole || change.kind >= record_kind::free) {
            if (const auto found = clues.find(change.id); found != clues.end()) found->second.complete = true;
            continue;
        }
        size_clue& clue = clues[change.id];
        if (clue.complete) continue;
        const bool is_put = change.kind == record_kind::put;
        const std::int64_t reach =
            is_put ? change.size_bytes : std::int64_t{change.offset_bytes} + change.removed_bytes;
        clue.exact = is_put && reach - clue.growth_bytes >= clue.size_bytes;
        clue.complete = is_put;
        clue.size_bytes = std::max(clue.size_bytes, reach - clue.growth_bytes);
        clue.growth_bytes += std::int64_t{change.inserted_bytes} - change.removed_bytes;
    }
    return clues;
}

/// Replays stretches of a log. A loss may have resized any allocation, so before its next edit each is given the size
/// that the stretch shows it to have had. That puts every later byte in its true place, and keeps the earlier ones.
class salvager {
public:
    salvager(remains& left, std::uint64_t file_bytes)
        : left_(left), bytes_(left.state, 2 * file_bytes), pieces_(0, trusted_ids(file_bytes)) {
        left.state.trust_below(trusted_ids(file_bytes));
        lives_.trust_below(trusted_ids(file_bytes));
    }

    void replay(const stretch& run) {
        if (!run.loss_before.empty()) left_.losses.push_back(run.loss_before);
        clues_ = size_clues(run.records);
        auto next_spare = run.spares.begin();
        std::span<const std::byte> rest = run.records;
        for (record change; !rest.empty();) {
            const std::size_t offset = run.records.size() - rest.size();
            for (; next_spare != run.spares.end() && next_spare->offset_bytes <= offset; ++next_spare)
                restore(next_spare->kept);
            decode_record(rest, change);
            note_place(places, change);
            if (change.kind == record_kind::segment) change.kind = record_kind::whole;
            take(change);
        }
        for (; next_spare != run.spares.end(); ++next_spare) restore(next_spare->kept);
    }

    void finish(std::uint64_t allowance_bytes) {
        lives_.for_each([&](allocation_id id, const life& known) {
            if (!pieces_.has(id)) return;
            const auto pieces = pieces_.pieces_of(id);
            std::uint64_t unknown_bytes = 0;
            for (const rope::run& piece : pieces) unknown_bytes += piece.tag == piece_table::unknown ? piece.bytes : 0;
            if (unknown_bytes == pieces_.size_bytes(id) || unknown_bytes > allowance_bytes) return bytes_.discard(id);
            allowance_bytes -= unknown_bytes;
            for (const rope::run& piece : pieces) {
                if (piece.tag == piece_table::unknown) left_.unknown.push_back({id, piece.offset_bytes, piece.bytes});
            }
            const bool old = std::ranges::min(pieces, {}, &rope::run::tag).tag < era();
            if (old || known.sized_era != era()) left_.doubtful.push_back(id);
            if (std::ranges::all_of(pieces, [&](const rope::run& piece) { return piece.tag == known.sized_era; }) &&
                unknown_bytes == 0) {
                left_.stretches[id] = known.sized_era + 1;
            }
            if (known.stretched) left_.unsized.push_back(id);
        });
        bytes_.finish();
        for (const remains::range& lost : left_.unknown) {
            std::fill_n(bytes_of(left_.state[lost.id].get()) + lost.offset_bytes, lost.size_bytes, std::byte{0});
        }
    }

    by_segment_id<segment_place> places;

private:
    struct life {
        static constexpr std::uint64_t never = UINT64_MAX;
        std::uint64_t sized_era = never;  ///< When its size was last certain.
        bool stretched = false;           ///< Whether its size is only the least that its edits fit in.
        bool grows_at_front = false, shrinks_at_front = false;
    };

    /// The number of losses so far. In the piece table it takes the place of an extent's, and so dates each byte.
    [[nodiscard]] std::uint64_t era() const noexcept { return left_.losses.size(); }

    void apply(const record& change, std::uint64_t stated_era) {
        bytes_.apply(change);
        if (change.kind != record_kind::write && change.kind != record_kind::splice)
            return pieces_.apply(change, stated_era);
        if (!pieces_.has(change.id)) return;
        // Opening does not count these as stating their bytes. Here they may be all that does.
        record restated = change;
        if (change.kind == record_kind::splice) {
            restated.kind = record_kind::gap;
            pieces_.apply(restated, stated_era);
        }
        if (change.inserted_bytes == 0) return;
        restated.kind = record_kind::put;
        restated.size_bytes = pieces_.size_bytes(change.id);
        restated.removed_bytes = change.inserted_bytes;
        pieces_.apply(restated, stated_era);
    }

    void take(const record& change) {
        if (auto clue = clues_.extract(change.id);
            clue && change.kind != record_kind::whole && change.kind != record_kind::free) {
            resize(change.id, clue.mapped());
        }
        if (!pieces_.admits(change)) {
            if (lives_[change.id].sized_era != era()) return;
            // The size is certain, so this record is itself damage.
            left_.losses.push_back(
                formatted("a record reaches outside allocation {}", static_cast<std::uint32_t>(change.id)));
            return;
        }
        life& known = lives_[change.id];
        const bool at_front = change.offset_bytes == 0 && change.removed_bytes != pieces_.size_bytes(change.id);
        if (change.kind == record_kind::whole || change.kind == record_kind::put) {
            known.sized_era = era();
            known.stretched = false;
        } else if (change.kind == record_kind::free) {
            known = {};
        } else if (change.removed_bytes == 0) {
            known.grows_at_front = at_front;
        } else if (change.inserted_bytes == 0) {
            known.shrinks_at_front = at_front;
        }
        apply(change, era());
    }

    /// The lost edits are taken to have been at the same end as the last of their kind.
    void resize(allocation_id id, const size_clue& clue) {
        life& known = lives_[id];
        const bool present = pieces_.has(id);
        // Before any loss, an absent allocation is one that the log states further on.
        if (known.sized_era == era() || (!present && era() == 0) || clue.size_bytes > max_allocation_bytes) return;
        const std::uint32_t size = pieces_.size_bytes(id), wanted = static_cast<std::uint32_t>(clue.size_bytes);
        if (!present) {
            apply({.kind = record_kind::put, .id = id, .size_bytes = wanted}, era());
        } else if (wanted > size) {
            apply({record_kind::gap, id, 0, known.grows_at_front ? 0 : size, 0, wanted - size}, era());
        } else if (wanted < size && clue.exact) {
            apply({record_kind::gap, id, 0, known.shrinks_at_front ? 0 : wanted, size - wanted, 0}, era());
        }
        if (!present || wanted > size) known.stretched = !clue.exact;
    }

    [[nodiscard]] bool is_certain(allocation_id id) {
        return pieces_.has(id) && lives_[id].sized_era == era() &&
               std::ranges::all_of(pieces_.pieces_of(id), [&](const rope::run& piece) { return piece.tag == era(); });
    }

    void restore(const spare& kept) {
        std::span<const std::byte> records = kept.records;
        for (record change; !records.empty() && decode_record(records, change);) {
            if (change.kind != record_kind::whole || is_certain(change.id)) continue;
            places.erase(change.id);
            // Unless it is synced, it may tell of a commit that a power cut undid, so it stays in doubt.
            apply(change, kept.synced ? era() : 0);
            lives_[change.id] = {.sized_era = kept.synced ? era() : life::never};
        }
    }

    remains& left_;
    assembler bytes_;
    piece_table pieces_;
    id_table<life> lives_;
    std::map<allocation_id, size_clue> clues_;  ///< For the allocations that this stretch has yet to touch.
};

}  // namespace

remains read_remains(const std::filesystem::path& path, const options& settings) {
    const std::shared_ptr<disk_file> disk = environment::of(settings).files->open(path, open_mode::read);
    auto pin = std::make_unique<log_pin>(*disk, 0);
    keyring keys(key_access::source_of(settings.key));
    auto [stretches, cipher] = read_stretches(*disk, keys);
    const std::uint64_t file_bytes = disk->size();
    // A log without a loss needs no help, and must give just what opening does.
    if (stretches.size() == 1) stretches.front().spares.clear();

    remains left{.original = disk->identity()};
    salvager replayed(left, file_bytes);
    for (stretch& each : stretches) replayed.replay(std::exchange(each, {}));
    replayed.finish(file_bytes + unknown_allowance_bytes);
    if (!replayed.places.may_have_any()) return left;
    const auto segments = std::make_shared<file_segments>(disk, cipher);
    left.segments = segments;
    left.pin = std::move(pin);
    replayed.places.for_each([&](allocation_id id, const segment_place& place) {
        if (const unique_bytes* bytes = left.state.find(id); bytes == nullptr || !*bytes) return;
        left.state.segments[id] = segments->at(place);
    });
    return left;
}

}  // namespace tenure::detail
