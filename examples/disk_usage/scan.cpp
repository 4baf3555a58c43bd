#include "scan.hpp"

#include <chrono>
#include <string>
#include <system_error>

namespace disk_usage {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// One level of a folder as it is on the disk: a plain value, whose subfolders are left empty.
Folder list(const fs::path& path) {
    Folder found;
    std::error_code failure;
    for (fs::directory_iterator entry(path, failure), end; entry != end; entry.increment(failure)) {
        const std::string name = entry->path().filename();
        std::error_code entry_failure;
        const fs::file_status status = entry->symlink_status(entry_failure);
        const std::uint64_t bytes = is_regular_file(status) ? entry->file_size(entry_failure) : 0;
        if (entry_failure) {
            // An entry that was deleted just now is simply not there.
            found.unreadable |= entry_failure != std::errc::no_such_file_or_directory;
        } else if (is_directory(status)) {
            found.folders.insert_or_assign(name, Folder{});
        } else {
            found.file_bytes.insert_or_assign(name, bytes);
        }
    }
    if (failure) found.unreadable = true;
    return found;
}

/// Makes one level of `stored` match `found`. Returns whether anything differed.
bool update(tenure::guard<Folder> stored, const Folder& found) {
    bool changed = stored->unreadable != found.unreadable;
    if (changed) stored.unreadable().set(found.unreadable);

    // Erasing a folder frees all that is under it, however deep.
    const auto entries_before = stored->file_bytes.size() + stored->folders.size();
    stored.file_bytes().erase_if([&](const auto& file) { return !found.file_bytes.contains(file.first); });
    stored.folders().erase_if([&](const auto& folder) { return !found.folders.contains(folder.first); });
    changed |= stored->file_bytes.size() + stored->folders.size() != entries_before;

    for (const auto& [name, bytes] : found.file_bytes) {
        if (stored->file_bytes.contains(name) && stored->file_bytes.at(name) == bytes) continue;
        stored.file_bytes().insert_or_assign(name, bytes);
        changed = true;
    }
    for (const auto& [name, folder] : found.folders) {
        if (stored->folders.contains(name)) continue;
        stored.folders().insert_or_assign(name, folder);
        changed = true;
    }
    return changed;
}

class Scanner {
public:
    Scanner(tenure::file<Index>& file, const Progress& progress) : file_(file), progress_(progress) {
        if (file->resume_after) done_through_ = std::string(*file->resume_after);
    }

    /// Parents come first and names in order, which is also how paths compare. So one path says what is done.
    void visit(tenure::guard<Folder> folder, const fs::path& path) {
        if (path > done_through_) {
            record(folder, path);
            progress_(path);
        }
        for (auto [name, child] : folder.folders()) visit(child, path / std::string(name));
    }

private:
    void record(tenure::guard<Folder> folder, const fs::path& path) {
        const Folder found = list(path);
        // One transaction, so that no crash can leave the bookmark ahead of the folder's entries.
        file_.transact([&] {
            // Where nothing changes, a bookmark now and then is enough.
            if (update(folder, found) || Clock::now() - bookmarked_ > std::chrono::seconds(1)) {
                file_.edit().resume_after().set(path.native());
                bookmarked_ = Clock::now();
            }
        });
    }

    tenure::file<Index>& file_;
    const Progress& progress_;
    fs::path done_through_;
    Clock::time_point bookmarked_ = Clock::now();
};

}  // namespace

void scan(tenure::file<Index>& file, const fs::path& folder, const Progress& progress) {
    auto index = file.edit();
    if (index->path != folder.native()) index.set({.path = folder.native()});
    Scanner(file, progress).visit(index.root(), folder);
    if (index->resume_after) index.resume_after().reset();
}

}  // namespace disk_usage
