// A store whose objects are files.
#include <cerrno>
#include <tenure/core/error.hpp>
#include <tenure/core/utf8_path.hpp>

#include "io/disk.hpp"
#include "io/folders.hpp"
#include "replication/names.hpp"
#include "replication/stores.hpp"

namespace tenure::replication {
namespace {

namespace fs = std::filesystem;
using detail::disk_file;
using detail::open_mode;
using detail::system_files;

class folder_store final : public store {
public:
    explicit folder_store(const std::string& folder)
        : name_(folder), root_(system_files().absolute(utf8_path(folder))) {}

    const std::string& name() const noexcept override { return name_; }

    bool create(const std::string& object, std::string_view bytes, fs::perms permissions) override {
        const fs::path path = root_ / object, incoming = root_ / "incoming";
        make_folder(incoming);
        make_folder(path.parent_path());
        if (!std::exchange(has_swept_, true)) sweep(incoming);
        const fs::path draft = incoming / dated_id::make(now()).text();
        try {
            write_draft(draft, bytes, permissions);
            const std::error_code failure = detail::link_or_rename(draft, path);
            if (failure && failure != std::errc::file_exists) fail("create", path, failure);
            detail::remove_entry(draft);
            // Also if it is another's, since the caller may find that it has the same bytes.
            sync_folder(path.parent_path());
            return !failure;
        } catch (...) {
            detail::remove_entry(draft);
            throw;
        }
    }

    std::optional<std::string> read(const std::string& object, std::uint64_t wanted_bytes) override {
        try {
            const std::unique_ptr<disk_file> file = system_files().open(root_ / object, open_mode::read);
            std::string bytes(static_cast<std::size_t>(std::min(wanted_bytes, file->size())), '\0');
            bytes.resize(file->read(0, std::as_writable_bytes(std::span(bytes))));
            return bytes;
        } catch (const error& failure) {
            if (failure.system_code() != ENOENT) throw;
            return std::nullopt;
        }
    }

    void list(const std::string& folder, const std::string& after,
              const std::function<void(const listed_object&)>& visit) override {
        // A reading of a folder may miss a file that is created meanwhile, and still show a later one. That would look
        // like a loss, so a first reading sets the end.
        std::string last;
        for_each_name(folder, [&](const std::string& name) { last = std::max(last, name); });
        for_each_name(folder, [&](const std::string& name) {
            if (name > last || (name + '/' <= after && !after.starts_with(name + '/'))) return;
            detail::folder_entry found;
            const std::error_code failure = detail::examine_entry(root_ / utf8_path(name), found);
            if (!failure && found.is_folder) {
                list(name + '/', after, visit);
            } else if (!failure) {
                if (name > after)
                    visit({name, found.size_bytes, now() - std::chrono::floor<time_point::duration>(found.age)});
            } else if (failure != std::errc::no_such_file_or_directory) {
                // Leaving it out for any other cause would pass an older state off as the newest.
                fail("examine", root_ / utf8_path(name), failure);
            }
        });
    }

    void remove(const std::string& object) override {
        const fs::path path = root_ / object;
        if (const std::error_code failure = detail::remove_entry(path)) fail("delete", path, failure);
        // This fails unless it was the last of its generation.
        if (path.parent_path().parent_path() != root_) detail::remove_entry(path.parent_path());
    }

private:
    static constexpr fs::perms readable = fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read;

    [[noreturn]] static void fail(std::string_view action, const fs::path& path, std::error_code cause) {
        const std::error_condition condition = cause.default_error_condition();
        const int number = condition.category() == std::generic_category() ? condition.value() : 0;
        throw error(detail::means_full_disk(number) ? errc::disk_full : errc::io, detail::path_text(path),
                    "cannot " + std::string(action) + ": " + cause.message(), number);
    }

    static void write_draft(const fs::path& draft, std::string_view bytes, fs::perms permissions) {
        const auto file = system_files().open_unlocked(draft, open_mode::write_or_create,
                                                       (permissions & readable) | fs::perms::owner_write);
        file->write(0, std::as_bytes(std::span(bytes)));
        file->sync();
    }

    void for_each_name(const std::string& folder, const std::function<void(const std::string&)>& visit) const {
        const std::error_code failure =
            detail::list_folder(root_ / utf8_path(folder), [&](const std::string& name) { visit(folder + name); });
        if (failure && failure != std::errc::no_such_file_or_directory)
            fail("list", root_ / utf8_path(folder), failure);
    }

    static void sync_folder(const fs::path& folder) {
        if (const std::error_code failure = detail::sync_folder(folder)) fail("sync", folder, failure);
    }

    static void make_folder(const fs::path& folder) {
        if (detail::folder_entry found; !detail::examine_entry(folder, found) && found.is_folder) return;
        std::error_code failure = detail::create_folder(folder);
        if (failure == std::errc::no_such_file_or_directory && folder.has_relative_path()) {
            make_folder(folder.parent_path());
            failure = detail::create_folder(folder);
        }
        if (failure) fail("create", folder, failure);
        sync_folder(folder.parent_path());
    }

    /// Of what a replicator that was killed has left.
    static void sweep(const fs::path& incoming) {
        detail::list_folder(incoming, [&](const std::string& name) {
            const std::optional<dated_id> id = dated_id::parse(name);
            if (id && id->time < now() - std::chrono::hours(1)) detail::remove_entry(incoming / name);
        });
    }

    const std::string name_;
    const fs::path root_;
    bool has_swept_ = false;
};

}  // namespace

std::unique_ptr<store> open_folder_store(const std::string& folder) { return std::make_unique<folder_store>(folder); }

}  // namespace tenure::replication
