#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <tenure/core/error.hpp>

#include "io/environment.hpp"

namespace simulator {

enum class operation { read, write, sync, reserve, truncate };

struct fault {
    operation kind = operation::write;
    unsigned after = 0;  ///< How many of this kind succeed first.
    bool for_good = false;
    tenure::errc code = tenure::errc::io;
};

/// A file system in memory that keeps apart what the page cache shows and what a power cut would leave. Everything
/// that it does, and every step of the background sync, follows from the seed. It is for one thread.
///
///     simulator::disk disk(seed);
///     auto file = tenure::open<T>("name", disk.options());
///     ...
///     const auto survivor = disk.after_power_cut();
///     auto recovered = tenure::open<T>("name", survivor->options());
class disk final : public tenure::detail::file_system {
public:
    explicit disk(std::uint64_t seed);
    disk(const disk&) = delete;
    disk& operator=(const disk&) = delete;
    ~disk();

    /// While it lives, nothing fails and nothing happens in the middle of a read: the test itself is reading.
    class calm {
    public:
        explicit calm(disk& home)
            : home_(home),
              failing_(std::exchange(home.failing, {})),
              was_in_read_(std::exchange(home.in_read_, true)),
              eviction_percent_(std::exchange(home.eviction_percent, 0)),
              was_dead_(std::exchange(home.is_caller_dead, false)) {}
        calm(const calm&) = delete;
        ~calm() {
            home_.failing = failing_;
            home_.in_read_ = was_in_read_;
            home_.eviction_percent = eviction_percent_;
            home_.is_caller_dead = was_dead_;
        }

    private:
        disk& home_;
        std::optional<fault> failing_;
        bool was_in_read_;
        unsigned eviction_percent_;
        bool was_dead_;
    };

    /// Options for a file on this disk, with tiny extents. The disk must outlive the file.
    [[nodiscard]] tenure::options options(tenure::durability level = tenure::durability::process) const;

    /// Another disk, as this one might be found: any of the unsynced sectors, whole or torn, sizes and names.
    [[nodiscard]] std::unique_ptr<disk> after_power_cut();
    /// Another disk with the same cache, on which nothing is open.
    [[nodiscard]] std::unique_ptr<disk> after_process_crash();

    [[nodiscard]] bool exists(const std::string& name) const { return names_.contains(name); }
    /// What a read would show.
    [[nodiscard]] std::string contents(const std::string& name);
    /// Makes a file that is durable.
    void set_contents(const std::string& name, std::string bytes);

    /// Called before each read, write, sync, reservation and truncation, but not from within itself.
    std::function<void(operation)> before{};
    /// Called in the middle of each read of a file that lacks the writer's lock, but not from within itself. Part of
    /// that read shows the bytes from before the call, and the rest those from after it.
    std::function<void()> during_read{};
    /// A failed sync drops some or all of its pages, which the cache goes on showing.
    std::optional<fault> failing{};
    unsigned failures = 0;
    /// How likely the cache is, before each operation, to evict some of those pages and show what the medium has.
    unsigned eviction_percent = 0;
    unsigned evictions = 0;
    /// Of all files together.
    std::uint64_t capacity_bytes = std::numeric_limits<std::uint64_t>::max();
    /// While set, every operation throws and has no effect, as if its process had been killed.
    bool is_caller_dead = false;
    unsigned pins_taken = 0;  ///< Each load of a file without its lock takes one.
    bool short_transfers = false;
    bool mappable = true;
    bool is_waited_for = true;  ///< As `options::wait_for_disk`.
    /// How likely the background sync is to take another step, during a commit or after it.
    unsigned background_percent = 30;
    tenure::detail::environment setting = tenure::detail::environment::tiny();

    /// For `options`. What a crash leaves has it too.
    std::optional<tenure::key> key{};
    /// Sees all that any disk is given, with a few bytes on either side.
    static inline std::function<void(std::string_view)> on_any_write{};
    /// Has it see the stores to every mapping so far.
    static void show_mapped_stores();

    /// Called when a file finds the writer's lock taken, and has asked for it. Then it tries once more.
    std::function<void()> while_waiting{};

    std::optional<tenure::detail::file_identity> find(const std::filesystem::path& path) override;
    std::unique_ptr<tenure::detail::disk_file> open_unlocked(const std::filesystem::path& path,
                                                             tenure::detail::open_mode mode,
                                                             std::filesystem::perms /*permissions*/) override;
    std::unique_ptr<tenure::detail::disk_file> stage(const std::filesystem::path& target,
                                                     const tenure::detail::file_identity& original,
                                                     std::filesystem::perms /*permissions*/) override;
    std::uint64_t random() override { return random_(); }

private:
    struct inode;
    class file;
    using directory = std::map<std::string, std::shared_ptr<inode>>;

    std::shared_ptr<inode> make_inode();
    [[nodiscard]] std::uint64_t used_bytes() const;
    void absorb_mapped_stores();
    /// Whether this one is to fail.
    bool begin(operation kind);

    std::mt19937_64 random_;
    directory names_, durable_names_;
    std::vector<std::weak_ptr<inode>> inodes_;
    bool in_hook_ = false, in_read_ = false;
};

}  // namespace simulator
