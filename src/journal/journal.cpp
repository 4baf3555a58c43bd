#include "journal/journal.hpp"

#include <tenure/core/error.hpp>
#include <utility>

#include "core/scratch_list.hpp"
#include "journal/journal_parts.hpp"
#include "journal/replay.hpp"

namespace tenure::detail {
namespace {

std::uint64_t reclaimable_bytes(std::uint64_t file_bytes, const piece_table& pieces, const segment_register& segments,
                                const environment& setting) {
    const std::uint64_t kept = ideal_file_bytes({0, pieces.live_bytes(), pieces.freeing_bytes()},
                                                segments.named_bytes() + segments.named_bytes() / 32, setting);
    return file_bytes - std::min(file_bytes, kept + 4 * std::uint64_t{setting.alignment_bytes});
}

}  // namespace

sync_ticket::sync_ticket(gate& writer_in_use, syncer& syncing) noexcept
    : writer_in_use_(&writer_in_use), syncer_(&syncing), position_(syncing.committed_position()) {
    writer_in_use.enter();
}

sync_ticket::~sync_ticket() {
    if (writer_in_use_ != nullptr) writer_in_use_->leave();
}

void sync_ticket::await() const {
    if (syncer_ != nullptr) syncer_->share_sync(position_);
}

journal::journal(const options& settings, std::shared_ptr<const key_source> key) : parts_(std::make_unique<parts>()) {
    parts_->settings = settings;
    parts_->settings.key = nullptr;
    parts_->recovered.keys = parts_->keys = std::make_shared<keyring>(std::move(key));
    parts_->setting = environment::of(settings);
    parts_->background = !parts_->setting.background_turn;
}

journal::~journal() {
    if (!inherited()) return;
    // A fork has neither the thread nor the mapping, and may have the mutexes locked: there is nothing it can undo.
    // The list only shows leak checkers that we mean it.
    static std::atomic<parts*> list = nullptr;
    parts* const kept = parts_.release();
    kept->next_inherited = list.exchange(kept);
}

void journal::read(std::unique_ptr<disk_file> disk, image* state) {
    parts& self = *parts_;
    self.disk = std::move(disk);
    self.name = self.disk->name();
    self.identity = self.disk->identity();

    log_reader log(*self.disk, self.settings.read_only, self.keys);
    self.segments = std::make_shared<segment_register>(self.disk);
    piece_table pieces = replay(log, state, *self.segments);
    // Without this, once the pin is gone a writer could reuse the segments of the state that we have loaded.
    if (self.settings.read_only) self.segments->mark(false);
    self.recovered = std::move(log.log());
    self.discarded_bytes = self.recovered.discarded_bytes;
    self.last_stats = {
        .file_bytes = self.recovered.file_bytes,
        .reclaimable_bytes = reclaimable_bytes(self.recovered.file_bytes, pieces, *self.segments, self.setting)};
    if (!self.settings.read_only) self.pieces = std::move(pieces);
}

std::unique_ptr<journal> journal::open(const std::filesystem::path& path, const options& settings, image& state,
                                       bool follows) {
    std::unique_ptr<journal> opened(new journal(settings, key_access::source_of(settings.key)));
    parts& self = *opened->parts_;
    file_system& files = *self.setting.files;
    const open_mode writing = settings.create ? open_mode::write_or_create : open_mode::write;
    const open_mode mode = settings.read_only ? open_mode::read : writing;
    if (follows || (settings.take_turns && !settings.read_only)) {
        self.name = self.followed.emplace(files, path, mode, settings.permissions, self.keys).disk()->name();
        const recovered_log found = self.followed->reload(state);
        self.discarded_bytes = found.discarded_bytes;
        self.last_stats.file_bytes = found.file_bytes;
        return opened;
    }
    opened->read(files.open(path, mode, settings.permissions, {lock_deadline(settings)}), &state);
    if (settings.read_only) {
        self.path = files.absolute(path);
        self.disk.reset();
        if (!self.segments->has_named()) self.segments.reset();
    }
    return opened;
}

std::unique_ptr<journal> journal::in_memory(const options& settings) {
    std::unique_ptr<journal> opened(new journal(settings, key_access::source_of(settings.key)));
    parts& self = *opened->parts_;
    self.disk = make_memory_file();
    self.segments = std::make_shared<segment_register>(self.disk);
    self.name = self.disk->name();
    self.in_memory = true;
    // Syncing is free here, so garbage need not pile up to spare it.
    self.background = false;
    self.settings.durability = durability::process;
    self.setting.waits_for_disk = true;
    self.setting.backlog_bytes = std::min<std::uint32_t>(self.setting.backlog_bytes, 64 << 10);
    self.setting.idle_garbage_bytes = std::min<std::uint32_t>(self.setting.idle_garbage_bytes, 128 << 10);
    self.setting.max_window_bytes = std::min<std::uint32_t>(self.setting.max_window_bytes, 64 << 10);
    return opened;
}

void journal::start_writing(const contents& source) {
    parts& self = *parts_;
    if (self.settings.read_only || self.writer) return;
    const shut changing(self.in_use);
    self.writer.emplace(*self.disk, self.recovered, std::move(self.pieces), *self.segments, self.setting,
                        self.settings.durability, source);
    if (!self.in_memory) self.spares.emplace(*self.disk, *self.writer, source);
    self.recovered.extents = {};
    if (self.background) self.writer->log().syncing().start_background(self.settings.sync_interval);
}

void journal::require_open() const {
    if (inherited()) throw error(errc::closed, name(), "the file belongs to the parent of this process");
    if (parts_->closed) throw error(errc::closed, name(), "the file is closed");
}

void journal::require_writable() const {
    if (inherited() || !parts_->writer) [[unlikely]] {
        require_open();
        throw error(errc::read_only, name(), "the file was opened read-only");
    }
    parts_->writer->log().syncing().require_sound();
}

void journal::commit_ahead(const change_set& changes) {
    require_writable();
    parts_->writer->commit(changes, defers_syncs_);
    if (!parts_->writer->placed().empty()) hand_on_placed();
}

void journal::hand_on_placed() noexcept {
    if (take_placed_) std::ranges::for_each(parts_->writer->placed(), std::ref(take_placed_));
    reset(parts_->writer->placed());
}

bool journal::is_short_of_space() const noexcept { return parts_->writer && parts_->writer->log().space().is_short(); }

void journal::clean() noexcept {
    // First, since cleaning that fails leaves the piece table unsound until the next commit.
    if (parts_->spares) parts_->spares->after_commit();
    parts_->writer->clean();
}

void journal::prefetch(allocation_id id) const noexcept {
    if (parts_->writer) parts_->writer->pieces().prefetch(id);
}

void journal::sync() {
    if (inherited()) require_open();
    const entered using_writer(parts_->in_use);
    require_open();
    if (parts_->turn_failure) std::rethrow_exception(parts_->turn_failure);
    if (parts_->writer) parts_->writer->log().syncing().share_round();
}

sync_ticket journal::ticket() {
    if (parts_->settings.durability != durability::power || !parts_->writer || inherited()) return {};
    return {parts_->in_use, parts_->writer->log().syncing()};
}

void journal::compact() {
    require_writable();
    parts_->writer->compact([this] { hand_on_placed(); });
    if (!parts_->spares) return;
    parts_->spares->renew_synced();
    // Without this, a power cut could bring back what was wiped or cut off, and erased values in the old spares.
    parts_->writer->log().syncing().sync_log();
}

void journal::change_key(const key& new_key) {
    require_writable();
    log_writer& log = parts_->writer->log();
    if (log.cipher() == nullptr) {
        throw error(errc::wrong_key, name(), "the file is not encrypted, so it has no key to change; use rekey");
    }
    std::shared_ptr<const key_source> source = key_access::source_of(&new_key);
    log.syncing().replace_file_key(source->wrap(*log.cipher()));
    parts_->keys->replace(std::move(source));
}

void journal::close(source_is state) {
    if (inherited()) return;
    parts& self = *parts_;
    const shut closing(self.in_use);
    self.closed = true;
    std::exception_ptr failure = std::exchange(self.turn_failure, nullptr);
    try {
        // Restating everything would keep those who wait for a turn waiting, and then make them reload.
        const bool is_exact = state == source_is::exact;
        if (self.writer) self.writer->finish(is_exact && !(self.followed && self.disk->is_lock_wanted()));
        if (self.spares && is_exact) self.spares->finish();
    } catch (...) {
        failure = std::current_exception();
    }
    self.last_stats = self.stats();
    stop_writing();
    if (self.followed) self.followed->close();
    // So that the secrets are wiped now, and not only when the closed file ends.
    self.recovered = {};
    self.keys.reset();
    if (failure) std::rethrow_exception(failure);
}

void journal::stop_writing() noexcept {
    parts_->spares.reset();
    parts_->writer.reset();
    parts_->segments.reset();
    // A backup or the follower may keep the file open.
    if (parts_->disk) std::exchange(parts_->disk, nullptr)->unlock();
}

void journal::require_separate_segments() const {
    if (!parts_->segments) return;
    std::vector<segment_place> places;
    parts_->segments->named().for_each(
        [&](allocation_id /*id*/, const segment_ref& one) { places.push_back(one->place); });
    require_separate_extents(name(), parts_->recovered, places);
}

const std::string& journal::name() const noexcept { return parts_->name; }

tenure::stats journal::parts::stats() noexcept {
    if (!writer) return last_stats;
    const std::uint64_t file_bytes = writer->log().space().file_bytes();
    const std::uint64_t spare_bytes = spares ? spares->written_bytes() : 0;
    return {file_bytes, last_stats.journal_bytes + writer->journal_bytes(),
            last_stats.written_bytes + writer->log().written_bytes() + spare_bytes,
            reclaimable_bytes(file_bytes, writer->pieces(), *segments, setting)};
}

tenure::stats journal::stats() const {
    if (inherited()) return parts_->stats();
    const entered using_writer(parts_->in_use);
    tenure::stats found = parts_->stats();
    if (parts_->followed && !parts_->writer && !parts_->closed) found.file_bytes = parts_->followed->disk()->size();
    return found;
}

std::uint64_t journal::discarded_bytes() const noexcept { return parts_->discarded_bytes; }

}  // namespace tenure::detail
