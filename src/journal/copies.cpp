// New files that are written from a journal, or from memory.
#include "journal/journal_parts.hpp"
#include "journal/log_contents.hpp"

namespace tenure::detail {
namespace {

/// Returns the copy, still locked. `before_publishing` may refuse it.
std::unique_ptr<disk_file> write_copy(
    const std::filesystem::path& target, environment setting, const file_identity& original,
    std::filesystem::perms permissions, std::span<const allocation_id> ids, const contents& source,
    const std::function<void()>& before_publishing = [] {}) {
    // A copy is one commit and its sync, with nothing in the background.
    setting.background_turn = nullptr;
    setting.waits_for_disk = true;
    auto staged = setting.files->stage(target, original, permissions);
    segment_register segments({std::shared_ptr<disk_file>(), staged.get()});
    journal_writer writer(*staged, {}, piece_table(), segments, setting, durability::process, source);
    spare_keeper spares(*staged, writer, source);
    writer.commit({.created = ids});
    // Ahead of the sync, since the file gets its name only after that.
    spares.renew_synced();
    // This syncs. Without that, a power cut could leave the new name on a file whose contents never arrived.
    writer.finish();
    before_publishing();
    staged->publish();
    // Without this, a power cut could bring the old target back after we returned.
    staged->sync_name();
    return staged;
}

/// A header that leads to the newest commit of a log that another writes.
header header_to_end(disk_file& disk) {
    log_reader log(disk, false);
    for (frame found; log.next(found);) {
    }
    if (!log.log().head) report_change(disk);
    header fields = log.log().head->newest;
    fields.synced_position = log.log().end.position;
    return fields;
}

}  // namespace

std::optional<file_identity> journal::parts::identity_at(const std::filesystem::path& named) const {
    try {
        const file_identity found = setting.files->open(named, open_mode::read)->identity();
        if (found.is_same_file(followed ? followed->disk()->identity() : identity)) return found;
    } catch (const error&) {
        // Nothing is there, or it is closed to us.
    }
    return std::nullopt;
}

file_identity journal::parts::present_identity() const {
    if (followed) return followed->disk()->identity();
    return disk ? disk->identity() : identity_at(path).value_or(identity);
}

bool journal::is_at(const std::filesystem::path& path) const { return !parts_->in_memory && parts_->identity_at(path); }

std::unique_ptr<journal> journal::continue_in(const std::filesystem::path& target, const options& settings,
                                              std::span<const allocation_id> ids, const contents& source) const {
    std::unique_ptr<journal> next(new journal(settings));
    next->read(write_copy(target, next->parts_->setting, parts_->present_identity(), settings.permissions, ids, source),
               nullptr);
    return next;
}

void journal::backup(const std::filesystem::path& target) {
    parts& self = *parts_;
    require_open();
    std::shared_ptr<disk_file> disk;
    std::optional<log_pin> pin;
    std::optional<header> fields;
    {
        const entered using_writer(self.in_use);
        require_open();
        if (!self.writer && !self.followed) require_writable();
        disk = self.writer ? self.disk : self.followed->disk();
        // Without this, the writer could reuse the log between two of our readings.
        pin.emplace(*disk, 0);
        if (self.writer) fields = self.writer->log().committed_header();
    }
    if (!fields) fields = header_to_end(*disk);
    pin->raise_to(fields->start.position);
    const log_contents source(disk, *fields, self.setting.copy_window_bytes);
    write_copy(target, self.setting, disk->identity(), self.settings.permissions, source.ids(), source,
               [&] { source.require_sound(); });
}

void journal::backup(const std::filesystem::path& target, std::span<const allocation_id> ids,
                     const contents& source) const {
    require_open();
    write_copy(target, parts_->setting, parts_->present_identity(), parts_->settings.permissions, ids, source);
}

void write_file(const std::filesystem::path& target, const options& settings, std::span<const allocation_id> ids,
                const contents& source, const file_identity& original) {
    write_copy(target, environment::of(settings), original, settings.permissions, ids, source);
}

}  // namespace tenure::detail
