#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/core/reports.hpp>
#include <utility>
#include <vector>

namespace tenure::detail {

/// Which file this is, under whatever name, and who may use it.
struct file_identity {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::uint32_t permissions = 0666;
    std::optional<std::uint32_t> group{};  ///< That the permissions speak of. None for a file in memory.

    [[nodiscard]] bool is_same_file(const file_identity& other) const noexcept {
        return device == other.device && inode == other.inode;
    }
};

/// How the writer's lock is asked for.
struct lock_terms {
    std::chrono::steady_clock::time_point deadline{};  ///< It is tried at least once.
    bool takes_turns = false;                          ///< Whether others are told that it will be given up on request.
};

struct position_range {
    std::uint64_t first = 0, end = 0;
};

/// One open file. Failures throw `errc::disk_full` or `errc::io`. Several threads may call it at once.
class TENURE_API disk_file {
public:
    static constexpr std::uint64_t no_pin = std::numeric_limits<std::uint64_t>::max();

    explicit disk_file(std::string name) : name_(std::move(name)) {}
    disk_file(const disk_file&) = delete;
    disk_file& operator=(const disk_file&) = delete;
    /// Lets go of the locks. A staged file that was never published is removed.
    virtual ~disk_file() = default;

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    /// As it is now.
    [[nodiscard]] virtual file_identity identity() const = 0;
    [[nodiscard]] virtual std::uint64_t size() = 0;

    /// Returns how much it read, which is less than asked only at the end of the file.
    std::size_t read(std::uint64_t offset, std::span<std::byte> out);
    void write(std::uint64_t offset, std::span<const std::byte> bytes);
    /// Writes at least one byte, or throws and has written none.
    virtual std::size_t write_some(std::uint64_t offset, std::span<const std::byte> bytes) = 0;

    /// Sets disk space aside for a range, and grows the file to hold it. A failure may leave the file partly grown.
    /// What has its space already needs none.
    virtual void reserve(std::uint64_t offset, std::uint64_t bytes) = 0;
    /// Windows cannot cut a file that is mapped, so there the disk gets the space back after the next `unmap`.
    virtual void truncate(std::uint64_t bytes) = 0;

    /// Memory whose stores are writes to a reserved range. Null unless a full disk can never make such a store fail.
    [[nodiscard]] virtual std::byte* map(std::uint64_t offset, std::size_t bytes) noexcept = 0;
    virtual void unmap(std::byte* mapped, std::size_t bytes) noexcept = 0;

    /// Makes the contents and the size survive a power cut. Fails if the file has been deleted.
    virtual void sync() = 0;
    /// Makes the directory entry survive one.
    virtual void sync_name() = 0;
    /// Renames a staged file onto its target, atomically.
    virtual void publish() = 0;
    /// For a file that is about to be replaced, which some file systems refuse while it is open. Any later call may
    /// fail.
    virtual void step_aside() noexcept {}

    /// Takes the writer's lock, after those who asked earlier. Throws `errc::locked` at the deadline.
    virtual void lock(const lock_terms& terms) = 0;
    virtual void unlock() noexcept = 0;
    /// Whether another file waits in `lock`.
    [[nodiscard]] virtual bool is_lock_wanted() noexcept = 0;
    /// Who else has the lock.
    [[nodiscard]] virtual tenure::writer_kind other_writer() = 0;

    /// The lowest position of any `log_pin`, through this file or another, or `no_pin`.
    [[nodiscard]] std::uint64_t lowest_pin() noexcept;

    /// A *mark* tells writers that the segments of the state at one position of the log are still being read.
    virtual void set_mark(std::uint64_t position, bool is_set) = 0;
    /// Those of other files, ascending. If the system does not say, all positions.
    [[nodiscard]] virtual std::vector<position_range> marks_of_others() = 0;

private:
    friend class log_pin;

    /// Shows other files this one's lowest pin, which may be `no_pin`.
    virtual void show_pin(std::uint64_t position) = 0;
    [[nodiscard]] virtual std::uint64_t lowest_pin_of_others() noexcept = 0;
    /// Zero only at the end of the file.
    virtual std::size_t read_some(std::uint64_t offset, std::span<std::byte> out) = 0;

    std::string name_;
    std::mutex pinning_;
    std::multiset<std::uint64_t> pins_;
};

/// While it lives, no writer reuses the log from its position on. The file outlives it.
class TENURE_API log_pin {
public:
    log_pin(disk_file& disk, std::uint64_t position);
    log_pin(const log_pin&) = delete;
    log_pin& operator=(const log_pin&) = delete;
    ~log_pin() { move_to(disk_file::no_pin); }

    void raise_to(std::uint64_t position) noexcept { move_to(position); }

private:
    void move_to(std::uint64_t position) noexcept;

    disk_file& disk_;
    std::multiset<std::uint64_t>::iterator own_;
};

enum class open_mode { read, write, write_or_create };

class TENURE_API file_system {
public:
    /// `permissions` are as in `options`, here and below. It takes no lock.
    virtual std::unique_ptr<disk_file> open_unlocked(const std::filesystem::path& path, open_mode mode,
                                                     std::filesystem::perms permissions) = 0;
    /// The same, and for either kind of writing takes the writer's lock on the file that the path then leads to.
    std::unique_ptr<disk_file> open(const std::filesystem::path& path, open_mode mode,
                                    std::filesystem::perms permissions = std::filesystem::perms::unknown,
                                    const lock_terms& terms = {});
    /// The device and inode of the file that the path leads to, if any.
    virtual std::optional<file_identity> find(const std::filesystem::path& path) = 0;
    /// A path that leads to the same place whatever the working folder.
    virtual std::filesystem::path absolute(const std::filesystem::path& path) { return path; }
    /// A new, empty file that `publish` will put in the place of `target`, whose writer's lock it holds meanwhile.
    /// `original` is the file being copied. It is refused as a target, and the copy grants nothing that it does not.
    virtual std::unique_ptr<disk_file> stage(const std::filesystem::path& target, const file_identity& original,
                                             std::filesystem::perms permissions) = 0;
    /// For salts.
    virtual std::uint64_t random() = 0;

protected:
    ~file_system() = default;
};

/// What every operating system's does alike.
class system_file_system : public file_system {
public:
    std::uint64_t random() final;

protected:
    ~system_file_system() = default;
    /// The `path_text` of a path that the system can take.
    static std::string checked_name(const std::filesystem::path& path);
};

/// Those of the operating system.
TENURE_API file_system& system_files();

/// Whether an `errno` is one of `errc::disk_full`.
[[nodiscard]] TENURE_API bool means_full_disk(int number) noexcept;

/// What a message calls a path: its own bytes, or on Windows UTF-8, whatever the code page.
TENURE_API std::string path_text(const std::filesystem::path& path);

/// A nameless file in memory.
TENURE_API std::unique_ptr<disk_file> make_memory_file();

}  // namespace tenure::detail
