#include <algorithm>
#include <tenure/replication.hpp>

#include "log/segment_sources.hpp"
#include "replication/bounded_pin.hpp"
#include "replication/retention.hpp"
#include "replication/shelf.hpp"

namespace tenure::replication {
namespace {

using namespace detail;
using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

/// The log did not go on as the header and the last shipment said.
struct chain_broken : std::exception {};

bool is_same_place(const log_cursor& one, const log_cursor& other) noexcept {
    return one.offset == other.offset && one.position == other.position && one.checksum == other.checksum;
}

/// A base is worth its bytes once a restore would take more requests than this.
std::size_t most_chunks(const outline& file) { return static_cast<std::size_t>(1000 + file.log_bytes() / (64 << 10)); }

}  // namespace

/// One open file, and what was learnt of it.
struct source_file {
    explicit source_file(std::unique_ptr<disk_file> opened) : disk(std::move(opened)) {}

    std::unique_ptr<disk_file> disk;
    bounded_pin pin{*disk};
    std::optional<outline> known;  ///< Between shipments, it ends where the shelf does.
};

class replicator::work {
public:
    work(const std::filesystem::path& file, store& to, replicator_options settings)
        : path_(file), absolute_(system_files().absolute(file)), store_(to), settings_(std::move(settings)) {}

    std::optional<shipment> ship() {
        for (int attempt = 1;; ++attempt) {
            try {
                std::optional<shipment> sent = try_to_ship();
                shipped = shelf_.value().newest();
                return sent;
            } catch (const name_taken&) {
                forget_all();
                notify("another replicator writes to this store, or a request that seemed to fail went through");
                if (attempt == 3) throw error(errc::locked, store_.name(), "another replicator keeps getting ahead");
            } catch (const chain_broken&) {
                forget_all();
                if (attempt == 3)
                    throw error(errc::io, path_text(path_), "the writer keeps reusing what is being read");
            } catch (...) {
                forget_all();
                throw;
            }
        }
    }

    std::uint64_t prune(std::chrono::milliseconds allowed) {
        const auto start = steady::now();
        if (settings_.keep && may_have_garbage_ && unneeded_.empty() && start >= next_search_) {
            next_search_ = start + std::min<steady::duration>(*settings_.keep / 4, 1h);
            may_have_garbage_ = false;
            try {
                unneeded_ = unneeded_objects(store_, now() - *settings_.keep);
            } catch (const store_damage& damage) {
                next_check_ = {};
                throw error(errc::corrupt, store_.name(), std::string("nothing is deleted, since ") + damage.what());
            }
        }
        std::uint64_t count = 0;
        for (; !unneeded_.empty() && (count == 0 || steady::now() - start < allowed); ++count) {
            store_.remove(unneeded_.front());
            unneeded_.pop_front();
        }
        return count;
    }

    std::optional<state> shipped;

    [[nodiscard]] bool has_later_commits() const {
        if (!file_ || !file_->known) return false;
        frame_reader frames(*file_->disk, file_->known->fields(), file_->known->end());
        for (frame found; frames.next(found);) {
            if (found.kind == frame_kind::commit) return true;
        }
        return false;
    }

private:
    void notify(const std::string& line) const {
        if (settings_.on_notice) settings_.on_notice(line);
    }

    void forget_all() {
        report_overflow();
        shelf_.reset();
        file_.reset();
    }

    /// Returns whether there was one.
    bool report_overflow() {
        if (!file_ || !file_->pin.take_overflow()) return false;
        notify("the file has grown past its limit, so its writer may now reuse what has not been shipped");
        return true;
    }

    source_file& open_file() {
        const std::optional<file_identity> named = system_files().find(absolute_);
        if (file_ && named && named->is_same_file(file_->disk->identity())) return *file_;
        return file_.emplace(system_files().open(absolute_, open_mode::read));
    }

    [[nodiscard]] std::uint64_t most_file_bytes(const source_file& file) const {
        const std::uint64_t live =
            file.known ? file.known->log_bytes() + file.known->segment_bytes() : file.disk->size();
        return 2 * live + std::min(settings_.max_growth_bytes, max_position);
    }

    header read_fields(source_file& file) const {
        const std::optional<found_header> head = read_header(*file.disk);
        if (head && head->newest.synced_position != 0) return head->newest;
        throw error(errc::not_found, path_text(path_), "nothing in the file has been synced yet");
    }

    /// Whether the log goes on from the outline, as far as the header and one checksum tell.
    static bool goes_on(source_file& file, const header& fields) {
        return file.known && fields.salt == file.known->fields().salt &&
               fields.start.position <= file.known->end().position &&
               file.known->end().position <= fields.synced_position &&
               is_checksum_before(*file.disk, file.known->end());
    }

    std::optional<shipment> try_to_ship() {
        source_file& file = open_file();
        report_overflow();
        // The store is left alone while there is nothing to ship, and so is the writer, which can then compact.
        if (const header fields = read_fields(file); shelf_ && shelf_->has_state(fields) && goes_on(file, fields)) {
            if (std::exchange(was_idle_, true)) file.pin.release();
            return std::nullopt;
        }
        // Without this, chunks could be added to a generation that someone has deleted.
        if (shelf_ && !shelf_->is_still_there()) shelf_.reset();
        was_idle_ = false;
        // Replicas go on with the newest generation, so this must too.
        if (shelf_ && steady::now() > next_check_) {
            next_check_ = steady::now() + settings_.check_interval;
            if (shelf_->is_superseded() || !shelf_->has_all_it_needs()) shelf_.reset();
        }
        if (!shelf_) {
            file.known.reset();
            // The new shelf may take up some of them.
            unneeded_.clear();
            shelf_.emplace(store_, settings_.starts_afresh,
                           shipped ? dated_id::parse(shipped->generation) : std::nullopt);
            next_check_ = steady::now() + settings_.check_interval;
            may_have_garbage_ = true;
        }

        // The pin comes before the header, as for any reader. It stays until the next shipment, so that a replica can
        // take that without overwriting the state that it has.
        file.pin.hold(most_file_bytes(file));
        const time_point seen = now();
        const header fields = read_fields(file);
        shelf_->begin(seen, static_cast<std::filesystem::perms>(file.disk->identity().permissions));
        is_overtaken_ = file.known && file.known->end().position < fields.start.position;
        if (is_overtaken_) file.pin.raise_to(fields.start.position);
        std::optional<shipment> sent = ship_state(file, *shelf_, fields);
        // A writer that fast will make the next shipment a base too, and is spared growing its file for nothing.
        is_overtaken_ ? file.pin.release() : file.pin.raise_to(fields.start.position);
        let_dead_segments_go(file);
        file.pin.allow(most_file_bytes(file));
        settings_.starts_afresh = false;
        may_have_garbage_ = may_have_garbage_ || sent;
        return sent;
    }

    /// A pin also keeps each segment that has died since the log's start, which may stand still for hours. Without the
    /// pin a replica may have to be made anew, so it goes only once as much has died as that would fetch.
    static void let_dead_segments_go(source_file& file) {
        outline& known = file.known.value();
        if (known.dead_bytes() < std::max<std::uint64_t>(known.log_bytes() + known.segment_bytes(), 1 << 20)) return;
        known.forget_dead();
        file.pin.trade_for_mark(known.end().position);
    }

    /// Reads all of the log anew. Returns why it cannot go on from the shelf, or nothing if it can.
    std::string outline_anew(source_file& file, shelf& to, const header& fields) {
        bool is_on_chain = false;
        try {
            file.known.emplace(*file.disk, fields, [&](const log_cursor& end) {
                is_on_chain = is_on_chain || (to.end() && is_same_place(end, *to.end()));
            });
        } catch (const error& failure) {
            if (failure.code() == errc::corrupt && report_overflow()) throw chain_broken();
            throw;
        }
        to.packs().keep_only(file.known->segments());
        if (is_on_chain) return "";
        if (!to.end()) return to.hindrance();
        return to.salt() == fields.salt && to.end()->position < fields.start.position
                   ? "all of the log is newer than the last shipment"
                   : "the file does not go on from the store's newest state: it was replaced, or has diverged";
    }

    std::optional<shipment> ship_state(source_file& file, shelf& to, const header& fields) {
        const bool is_outlined = !goes_on(file, fields);
        std::string reason = is_outlined ? outline_anew(file, to, fields) : "";
        file.pin.allow(most_file_bytes(file));
        if (is_outlined && reason.empty() && to.has_state(fields)) return std::nullopt;
        if (reason.empty() &&
            (to.chunks_needed(fields) > most_chunks(file.known.value()) || to.packs().is_wasteful())) {
            reason = "that is cheaper to restore";
            if (!is_outlined) outline_anew(file, to, fields);
        }
        if (!reason.empty()) {
            notify("starting a generation: " + reason);
            if (to.packs().is_wasteful()) to.packs().forget_sparse_packs();
            to.begin_generation(fields.start);
        }

        frame_reader frames = reason.empty() ? frame_reader(*file.disk, fields, to.end().value())
                                             : frame_reader(*file.disk, fields, fields.start);
        const place_set named = is_outlined || !reason.empty() ? ship_outlined(file, to, frames, fields)
                                                               : ship_while_outlining(file, to, frames, fields);
        return to.finish(runs_, file.known.value(), named);
    }

    /// The outline has just been made anew, and so knows the segments. Returns all of them.
    place_set ship_outlined(source_file& file, shelf& to, frame_reader& frames, const header& fields) {
        place_set named = file.known.value().segments();
        // First, so that a segment that fails leaves no chunks behind, and the next attempt has the others.
        ship_segments(file, to, named);
        ship_frames(frames, nullptr, to, fields);
        if (!is_same_place(frames.cursor(), file.known.value().end())) throw chain_broken();
        return named;
    }

    /// The outline ends where the frames begin, and learns the segments from them. Returns those that they name.
    place_set ship_while_outlining(source_file& file, shelf& to, frame_reader& frames, const header& fields) {
        outline& known = file.known.value();
        ship_frames(frames, &known, to, fields);
        outline::changes changed = known.take_changes();
        known.move_to(fields);
        if (!is_same_place(frames.cursor(), known.end())) throw chain_broken();
        for (const segment_place& place : changed.departed) to.packs().forget(place);
        ship_segments(file, to, changed.named);
        return std::move(changed.named);
    }

    /// It leaves the last ones in `runs_`. `following` is told of each, unless it is null.
    void ship_frames(frame_reader& frames, outline* following, shelf& to, const header& fields) {
        runs_.clear();
        while (frames.cursor().position < fields.synced_position) {
            std::optional<frame> found{std::in_place};
            if (following != nullptr) found = following->read(frames, fields.has_segments);
            if (!found || (following == nullptr && !frames.next(*found))) throw chain_broken();
            runs_.add(*found);
            if (is_overtaken_ && found->kind == frame_kind::extent) file_.value().pin.raise_to(found->position);
            // A reader cannot begin between a link and its extent.
            if (runs_.bytes().size() < object_bytes || found->kind == frame_kind::link ||
                frames.cursor().position >= fields.synced_position) {
                continue;
            }
            to.add_chunk(runs_, frames.cursor());
            runs_.clear();
        }
        if (frames.cursor().position != fields.synced_position) throw chain_broken();
    }

    void ship_segments(source_file& file, shelf& to, const place_set& named) {
        std::vector<segment_place> places;
        std::string bytes, room;
        const auto flush = [&] {
            if (!places.empty()) to.add_pack(places, bytes);
            places.clear();
            bytes.clear();
        };
        for (const segment_place& place : named) {
            if (to.packs().has(place)) continue;
            if (!read_segment(*file.disk, place, room)) {
                if (report_overflow()) throw chain_broken();
                throw error(errc::corrupt, path_text(path_), segment_problem(place));
            }
            if (bytes.size() + room.size() > object_bytes) flush();
            room.size() > object_bytes ? bytes.swap(room) : void(bytes += room);
            places.push_back(place);
        }
        flush();
    }

    const std::filesystem::path path_, absolute_;
    store& store_;
    replicator_options settings_;
    std::optional<source_file> file_;
    std::optional<shelf> shelf_;
    run_list runs_;
    bool was_idle_ = false;
    bool is_overtaken_ = false;  ///< Whether all of the log is newer than the last shipment.
    steady::time_point next_check_{};

    bool may_have_garbage_ = false;
    steady::time_point next_search_{};
    std::deque<std::string> unneeded_;
};

replicator::replicator(const std::filesystem::path& file, store& to, replicator_options settings)
    : work_(std::make_unique<work>(file, to, std::move(settings))) {}
replicator::replicator(replicator&&) noexcept = default;
replicator& replicator::operator=(replicator&&) noexcept = default;
replicator::~replicator() = default;

std::optional<shipment> replicator::ship() { return work_->ship(); }
std::uint64_t replicator::prune(std::chrono::milliseconds allowed) { return work_->prune(allowed); }
std::optional<state> replicator::shipped() const { return work_->shipped; }
bool replicator::has_later_commits() const { return work_->has_later_commits(); }

}  // namespace tenure::replication
