// New files that are written from a journal, or from memory.
#include <tenure/crypto.hpp>

#include "journal/journal_parts.hpp"
#include "journal/log_contents.hpp"

namespace tenure::detail {
namespace {

/// What a new file is to be.
struct copy_terms {
    environment setting;
    std::shared_ptr<const key_source> key;  ///< It wraps a new file key.
};

/// Returns the copy, still locked. `before_publishing` may refuse it.
std::unique_ptr<disk_file> write_copy(
    std::unique_ptr<disk_file> staged, copy_terms terms, std::span<const allocation_id> ids, const contents& source,
    const std::function<void()>& before_publishing = [] {}) {
    // A copy is one commit and its sync, with nothing in the background.
    terms.setting.background_turn = nullptr;
    terms.setting.waits_for_disk = true;
    segment_register segments({std::shared_ptr<disk_file>(), staged.get()});
    journal_writer writer(*staged, {.keys = std::make_shared<keyring>(terms.key)}, piece_table(), segments,
                          terms.setting, durability::process, source);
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
header header_to_end(disk_file& disk, const std::shared_ptr<keyring>& keys) {
    log_reader log(disk, false, keys);
    for (frame found; log.next(found);) {
    }
    if (!log.log().head) report_change(disk);
    header fields = log.log().head->newest;
    fields.set_synced(log.log().end.as_commit_end());
    return fields;
}

/// The caller has pinned all that `fields` leads to.
void copy_log(const std::shared_ptr<disk_file>& disk, const header& fields, std::unique_ptr<disk_file> staged,
              const copy_terms& terms, bool is_done_with_disk = false) {
    const log_contents source(disk, fields, terms.setting.copy_window_bytes);
    write_copy(std::move(staged), terms, source.ids(), source, [&] {
        source.require_sound();
        if (is_done_with_disk) disk->step_aside();
    });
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
    const std::shared_ptr<const key_source> key = parts_->keys->key();
    std::unique_ptr<journal> next(new journal(settings, key));
    const environment& setting = next->parts_->setting;
    next->read(write_copy(setting.files->stage(target, parts_->present_identity(), settings.permissions),
                          {setting, key}, ids, source),
               nullptr);
    return next;
}

void journal::backup(const std::filesystem::path& target) {
    parts& self = *parts_;
    require_open();
    std::shared_ptr<disk_file> disk;
    std::optional<log_pin> pin;
    std::optional<header> fields;
    std::shared_ptr<keyring> keys;
    {
        const entered using_writer(self.in_use);
        require_open();
        if (!self.writer && !self.followed) require_writable();
        disk = self.writer ? self.disk : self.followed->disk();
        keys = self.keys;
        // Without this, the writer could reuse the log between two of our readings.
        pin.emplace(*disk, 0);
        if (self.writer) fields = self.writer->log().committed_header();
    }
    if (!fields) fields = header_to_end(*disk, keys);
    pin->raise_to(fields->start.position);
    copy_log(disk, *fields, self.setting.files->stage(target, disk->identity(), self.settings.permissions),
             {self.setting, keys->key()});
}

void journal::backup(const std::filesystem::path& target, std::span<const allocation_id> ids,
                     const contents& source) const {
    require_open();
    write_copy(parts_->setting.files->stage(target, parts_->present_identity(), parts_->settings.permissions),
               {parts_->setting, parts_->keys->key()}, ids, source);
}

void write_file(const std::filesystem::path& target, const options& settings, std::span<const allocation_id> ids,
                const contents& source, const file_identity& original) {
    const environment setting = environment::of(settings);
    write_copy(setting.files->stage(target, original, settings.permissions),
               {setting, key_access::source_of(settings.key)}, ids, source);
}

}  // namespace tenure::detail

void tenure::rekey(const std::filesystem::path& source, const std::filesystem::path& target, const key* new_key,
                   const options& settings) {
    using namespace detail;
    const environment setting = environment::of(settings);
    const std::shared_ptr<disk_file> disk = setting.files->open(source, open_mode::read);
    std::optional<found_header> head = read_header(*disk);
    if (!head) throw error(errc::not_a_tenure_file, disk->name(), "the file is empty");
    const auto keys = std::make_shared<keyring>(key_access::source_of(settings.key));
    keys->unlock(head->newest, disk->name());

    // Without a device and an inode, it may be replaced by its copy. Staging then takes its lock before it is read.
    file_identity original = disk->identity();
    const file_identity opened{std::exchange(original.device, 0), std::exchange(original.inode, 0)};
    std::unique_ptr<disk_file> staged = setting.files->stage(target, original, settings.permissions);
    if (const auto named = setting.files->find(source); !named || !named->is_same_file(opened)) report_change(*disk);

    log_pin pin(*disk, 0);
    const header fields = header_to_end(*disk, keys);
    pin.raise_to(fields.start.position);
    copy_log(disk, fields, std::move(staged), {setting, key_access::source_of(new_key)}, true);
}
