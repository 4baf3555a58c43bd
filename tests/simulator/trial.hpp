#pragma once

#include <functional>
#include <memory>
#include <string>

#include "simulator/disk.hpp"

namespace simulator {

/// What a file holds, in a form that can be compared.
struct description {
    std::string values;
    bool leaks = false;  ///< Found: whether it has any. Expected: whether it may.
};

/// A program with one open file. Only its calls into the library run under `memory::exposure(true)`.
class program {
public:
    virtual ~program() = default;

    [[nodiscard]] virtual description describe() = 0;
    /// Chooses the next change, and says what the file will hold after it.
    virtual description rehearse(std::uint64_t seed) = 0;
    /// Makes that change, as one commit as far as the values go.
    virtual void perform() = 0;

    virtual void sync() = 0;
    virtual void compact() = 0;
    virtual void backup(const std::string& target) = 0;
    virtual void change_key(const tenure::key& next) = 0;
    virtual void close() = 0;
};

struct workload {
    /// May leave a file to start from, before anything can fail.
    std::function<void(const std::string& name, const tenure::options&, std::uint64_t seed)> prepare;
    std::function<std::unique_ptr<program>(const std::string& name, const tenure::options&)> open;
    /// Reads a file without writing, and throws if anything in it is unsound.
    std::function<description(const std::string& name, const tenure::options&)> inspect;
    /// For encrypted files: a key that opens what any of those with these numbers does, and wraps as the first.
    std::function<tenure::key(const std::vector<unsigned>& numbers)> key_of{};
};

/// Numbered allocations of bytes, straight on the journal.
workload journal_workload();
/// Every type of value, transactions, transfers, undo and redo, `collect` and an upgrade.
workload typed_workload();
/// The same types, edited through cursors.
workload cursor_workload();
/// Values that stay on disk, with their folding, transfers, undo and redo, and an upgrade.
workload archive_workload();

struct tally {
    std::uint64_t power_cuts = 0;
    std::uint64_t process_crashes = 0;
    std::uint64_t disk_failures = 0;
    std::uint64_t memory_failures = 0;
    std::uint64_t evictions = 0;
    std::uint64_t torn_reads = 0;
    std::uint64_t commits = 0;
    std::uint64_t key_changes = 0;

    [[nodiscard]] std::uint64_t crash_states() const noexcept { return power_cuts + process_crashes; }
};

/// Runs the workload through crashes and failures that follow from the seed, and checks each state that a crash could
/// leave against the guarantees. Returns the first violation, or an empty string.
std::string run_trial(const workload& work, std::uint64_t seed, tally& counts);

}  // namespace simulator
