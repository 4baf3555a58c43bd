// A store whose objects are files.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <tenure/core/error.hpp>

#include "io/disk.hpp"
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
    explicit folder_store(const std::string& folder) : name_(folder), root_(system_files().absolute(folder)) {}

    const std::string& name() const noexcept override { return name_; }

    bool create(const std::string& object, std::string_view bytes, fs::perms permissions) override {
        const fs::path path = root_ / object, incoming = root_ / "incoming";
        make_folder(incoming);
        make_folder(path.parent_path());
        if (!std::exchange(has_swept_, true)) sweep(incoming);
        const fs::path draft = incoming / dated_id::make(now()).text();
        try {
            const auto file = system_files().open_unlocked(draft, open_mode::write_or_create,
                                                           (permissions & readable) | fs::perms::owner_write);
            file->write(0, std::as_bytes(std::span(bytes)));
            file->sync();
            const bool is_ours = give_name(draft, path);
            ::unlink(draft.c_str());
            // Also if it is another's, since the caller may find that it has the same bytes.
            sync_folder(path.parent_path());
            return is_ours;
        } catch (...) {
            ::unlink(draft.c_str());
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
            struct stat found {};
            if (::stat((root_ / name).c_str(), &found) != 0) {
                // Leaving it out for any other cause would pass an older state off as the newest.
                if (errno != ENOENT) fail("examine", root_ / name, errno);
            } else if (S_ISDIR(found.st_mode)) {
                list(name + '/', after, visit);
            } else if (name > after) {
                visit({name, static_cast<std::uint64_t>(found.st_size),
                       time_point(std::chrono::seconds(found.st_mtime))});
            }
        });
    }

    void remove(const std::string& object) override {
        const fs::path path = root_ / object;
        if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("delete", path, errno);
        // This fails unless it was the last of its generation.
        if (path.parent_path().parent_path() != root_) ::rmdir(path.parent_path().c_str());
    }

private:
    static constexpr fs::perms readable = fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read;

    [[noreturn]] static void fail(std::string_view action, const fs::path& path, int number) {
        throw error(number == ENOSPC || number == EDQUOT ? errc::disk_full : errc::io, path.string(),
                    "cannot " + std::string(action) + ": " + std::generic_category().message(number), number);
    }

    void for_each_name(const std::string& folder, const std::function<void(const std::string&)>& visit) const {
        std::error_code failure;
        for (fs::directory_iterator next(root_ / folder, failure), end; !failure && next != end;
             next.increment(failure))
            visit(folder + next->path().filename().string());
        if (failure && failure != std::errc::no_such_file_or_directory) fail("list", root_ / folder, failure.value());
    }

    /// Some file systems have no hard links, and others no rename that refuses to replace.
    static bool give_name(const fs::path& draft, const fs::path& path) {
        if (::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) return true;
        if (errno == EINVAL && ::link(draft.c_str(), path.c_str()) == 0) return true;
        if (errno != EEXIST) fail("create", path, errno);
        return false;
    }

    static void sync_folder(const fs::path& folder) {
        const int opened = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        const int failure = opened < 0 || ::fsync(opened) != 0 ? errno : 0;
        if (opened >= 0) ::close(opened);
        if (failure != 0 && failure != EINVAL) fail("sync", folder, failure);
    }

    static void make_folder(const fs::path& folder) {
        std::error_code failure;
        if (fs::is_directory(folder, failure)) return;
        make_folder(folder.parent_path());
        if (fs::create_directory(folder, failure); failure) fail("create", folder, failure.value());
        sync_folder(folder.parent_path());
    }

    /// Of what a replicator that was killed has left.
    static void sweep(const fs::path& incoming) {
        std::error_code ignored;
        for (const fs::directory_entry& left : fs::directory_iterator(incoming, ignored)) {
            const std::optional<dated_id> id = dated_id::parse(left.path().filename().string());
            if (id && id->time < now() - std::chrono::hours(1)) fs::remove(left, ignored);
        }
    }

    const std::string name_;
    const fs::path root_;
    bool has_swept_ = false;
};

}  // namespace

std::unique_ptr<store> open_folder_store(const std::string& folder) { return std::make_unique<folder_store>(folder); }

}  // namespace tenure::replication
