#include <algorithm>
#include <tenure/replication.hpp>

#include "replication/live_file.hpp"

namespace tenure::replication {

using namespace detail;

class replica::work {
public:
    work(store& from, const std::filesystem::path& file, bool replaces_any)
        : store_(from), path_(system_files().absolute(file)), may_replace_(replaces_any) {}

    std::optional<state> catch_up() {
        try {
            const std::optional<file_identity> named = system_files().find(path_);
            if (file_ && (!named || !named->is_same_file(file_->disk().identity()))) {
                file_.reset();
                is_usable_ = may_replace_ = false;
            }
            std::optional<state> reached;
            return is_usable_ && follow(file_.value(), reached) ? reached : start_anew();
        } catch (const store_damage& damage) {
            throw damaged_store(store_.name(), damage.what(), std::nullopt);
        }
    }

private:
    /// False if the newest state cannot be reached in place.
    bool follow(live_file& file, std::optional<state>& reached) {
        catalog listed(store_, chunk_name(generation_, last_));
        if (listed.has_later_than(generation_)) return false;
        if (listed.generations().empty() || listed.generations().front().id != generation_) return true;
        for (chunk_ref first{&listed.generations().front(), 0}, next = first;; ++next.index) {
            if (next.id().number != last_.number + 1 + next.index - first.index) return false;
            if (const std::optional<state_head> head = listed.head(next).state) {
                is_usable_ = false;
                if (!file.apply(listed, first, next)) return false;
                is_usable_ = true;
                last_ = next.id();
                first.index = next.index + 1;
                reached = state{generation_.text(), head->time};
            }
            if (next.is_last()) return true;
        }
    }

    std::optional<state> start_anew() {
        is_usable_ = false;
        const std::unique_ptr<catalog> listing = list_from(store_, file_ ? std::optional(generation_) : std::nullopt);
        catalog& listed = *listing;
        const std::optional<chunk_ref> newest = listed.find_in_newest();
        if (!newest) refuse_empty_store(store_);

        std::unique_ptr<disk_file> donor;
        if (system_files().find(path_)) donor = system_files().open(path_, open_mode::read);
        if (donor && !may_replace_) require_copy(*donor, listed);
        // Staging takes the lock in its turn.
        if (file_) file_->disk().unlock();
        try {
            rebuilt_file made = rebuild(listed, *newest, path_, donor.get());
            if (donor) donor->step_aside();
            if (file_) file_->disk().step_aside();
            made.publish();
            file_.emplace(std::move(made));
        } catch (...) {
            if (file_) relock(file_->disk());
            throw;
        }
        is_usable_ = may_replace_ = true;
        generation_ = newest->generation->id;
        last_ = newest->id();
        return state{generation_.text(), listed.state(*newest).time};
    }

    void relock(disk_file& disk) {
        try {
            disk.lock({});
        } catch (const error&) {
            // Someone has begun to write it, so it may soon have what the store lacks.
            file_.reset();
            may_replace_ = false;
        }
    }

    /// Whether the file has the start of a chunk, as after a crash in taking it. Another writer begins with its own
    /// salt.
    static bool begins_as(disk_file& disk, catalog& listed, chunk_ref chunk) {
        bool is_same = false;
        listed.for_each_run(chunk, [&](const frame_run& run) {
            if (run.position != chunk.id().position) return;
            std::vector<std::byte> found(std::min(run.bytes.size(), salt_frame_bytes));
            disk.read(run.offset, found);
            is_same = std::ranges::equal(found, run.bytes.first(found.size()));
        });
        return is_same;
    }

    /// Throws unless the file has nothing that the store lacks.
    static void require_copy(disk_file& disk, catalog& listed) {
        log_reader log(disk, true, nullptr);
        for (frame found; log.next(found);) {
        }
        const log_cursor synced = log.log().synced, end = log.log().end;
        if (end.position == 0) return;
        for (const generation_listing& one : listed.generations()) {
            for (chunk_ref next{&one, 0}; next.index < one.chunks.size(); ++next.index) {
                if (next.id().position != synced.position || next.id().checksum != synced.checksum) continue;
                if (end.position == synced.position || begins_as(disk, listed, next)) return;
            }
            const std::optional<chunk_ref> last = listed.last_state(one);
            if (last && listed.head(*last).end.position == end.position &&
                listed.head(*last).end.checksum == end.checksum)
                return;
        }
        throw error(errc::constraint, disk.name(),
                    "it is in none of the store's states, so replacing it could lose data");
    }

    store& store_;
    const std::filesystem::path path_;
    bool may_replace_;
    std::optional<live_file> file_;
    bool is_usable_ = false;  ///< Whether the file is in the state of `last_`, and can take the next.
    dated_id generation_;
    chunk_id last_;
};

replica::replica(store& from, const std::filesystem::path& file, bool replaces_any)
    : work_(std::make_unique<work>(from, file, replaces_any)) {}
replica::replica(replica&&) noexcept = default;
replica& replica::operator=(replica&&) noexcept = default;
replica::~replica() = default;

std::optional<state> replica::catch_up() { return work_->catch_up(); }

}  // namespace tenure::replication
