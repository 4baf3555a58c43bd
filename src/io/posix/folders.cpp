#include "io/folders.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "io/posix/dialect.hpp"
#include "io/posix/file.hpp"

namespace tenure::detail {

bool is_name_taken(const std::filesystem::path& path) {
    std::error_code unknown;
    return exists(symlink_status(path, unknown));
}

std::error_code examine_entry(const std::filesystem::path& path, folder_entry& found) {
    std::error_code failure;
    found.is_folder = is_directory(path, failure);
    if (failure || found.is_folder) return failure;
    found.size_bytes = file_size(path, failure);
    if (failure) return failure;
    const std::filesystem::file_time_type written = last_write_time(path, failure);
    if (!failure) found.age = std::chrono::floor<std::chrono::microseconds>(decltype(written)::clock::now() - written);
    return failure;
}

std::error_code list_folder(const std::filesystem::path& folder, const std::function<void(const std::string&)>& visit) {
    std::error_code failure;
    for (std::filesystem::directory_iterator next(folder, failure), end; !failure && next != end;
         next.increment(failure))
        visit(next->path().filename().native());
    return failure;
}

std::error_code create_folder(const std::filesystem::path& folder) {
    std::error_code failure;
    create_directory(folder, failure);
    return failure;
}

std::error_code remove_entry(const std::filesystem::path& path) {
    std::error_code failure;
    std::filesystem::remove(path, failure);
    return failure;
}

// Some file systems have no hard links, and others no rename that refuses to replace.
std::error_code link_or_rename(const std::filesystem::path& from, const std::filesystem::path& to) {
    int failure = rename_if_free(AT_FDCWD, from.c_str(), to.c_str());
    if (failure == EINVAL) failure = ::link(from.c_str(), to.c_str()) == 0 ? 0 : errno;
    return {failure, std::generic_category()};
}

std::error_code sync_folder(const std::filesystem::path& folder) {
    private_descriptor opened;
    const int failure = opened.open(AT_FDCWD, folder.c_str(), O_RDONLY | O_DIRECTORY);
    return {failure != 0 ? failure : sync_names(opened.number(), -1), std::generic_category()};
}

}  // namespace tenure::detail
