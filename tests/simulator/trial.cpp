#include "simulator/trial.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <stdexcept>
#include <vector>

#include "log/header.hpp"
#include "simulator/memory.hpp"

namespace simulator {
namespace {

using tenure::durability;
using tenure::errc;

constexpr int steps_per_trial = 60;
constexpr const char* file_name = "file";
constexpr const char* backup_name = "backup";
constexpr const char* no_backup = "(no backup)";

void require(bool holds, const char* violation) {
    if (!holds) throw std::logic_error(violation);
}

class trial {
public:
    trial(const workload& work, std::uint64_t seed, tally& counts)
        : work_(work), random_(seed), counts_(counts), disk_(std::make_unique<disk>(random_())) {
        disk_->set_contents("empty", {});
        nothing_ = work_.inspect("empty", disk_->options());
        disk_ = std::make_unique<disk>(random_());
        allow_keys({0});
        if (work_.prepare) work_.prepare(file_name, disk_->options(), random_());
        history_ = {inspect(*disk_)};
        boot();
    }
    trial(const trial&) = delete;
    ~trial() { shut_down(); }

    void step() {
        if (!program_) {
            open_file();
        } else if (!injured_ && one_in(20)) {
            load_beside_writer();
        } else {
            if (one_in(30)) one_in(2) ? heal() : sicken();
            use_file();
        }
        if (one_in(3)) capture();
        verify_crashes();
    }

private:
    struct crash {
        std::unique_ptr<disk> survivor;
        bool power_cut;
        std::vector<description> allowed;  ///< Oldest first.
        std::size_t kept_count;            ///< A process crash leaves none before the last of these.
        std::set<std::string> allowed_backups;
        std::vector<unsigned> keys;
    };

    bool one_in(std::uint64_t count) { return random_() % count == 0; }

    /// Picks the circumstances of a process's life.
    void boot() {
        disk_->mappable = !one_in(4);
        disk_->short_transfers = one_in(4);
        disk_->background_percent = std::array{0U, 20U, 50U, 85U}[random_() % 4];
        disk_->eviction_percent = std::array{0U, 0U, 15U, 70U}[random_() % 4];
        disk_->setting.backlog_bytes = one_in(2) ? 512 : 64 << 10;
        disk_->is_waited_for = !one_in(4);
        // A life that is seldom cut costs little, and so many more of them get to meet a failure.
        disk_->before = [this, rarity = one_in(8) ? 1U : 32U](operation kind) {
            if (kind != operation::read && one_in(std::uint64_t{rarity} * (kind == operation::sync ? 2 : 8))) capture();
        };
    }

    void shut_down() {
        heal();
        disk_->before = nullptr;
        program_.reset();
        counts_.evictions += disk_->evictions;
    }

    void sicken() {
        const auto after = static_cast<unsigned>(random_() % (one_in(2) ? 6 : 60));
        const bool for_good = one_in(3);
        // Evicting shows only after a failed sync, so a cache that evicts gets more of those.
        switch (random_() % (disk_->eviction_percent > 0 ? 16 : 9)) {
            case 0: disk_->failing = {operation::read, after, for_good}; break;
            case 1: disk_->failing = {operation::write, after, for_good}; break;
            case 2: disk_->failing = {operation::write, after, for_good, errc::disk_full}; break;
            case 3: disk_->failing = {one_in(2) ? operation::reserve : operation::truncate, after / 4, for_good}; break;
            case 4: disk_->failing = {operation::reserve, after, for_good, errc::disk_full}; break;
            case 5: disk_->capacity_bytes = 8192 + random_() % 16384; break;
            case 6: memory::failing = {static_cast<long>(random_() % (one_in(2) ? 30 : 600)), for_good}; break;
            default: disk_->failing = {operation::sync, after / 2, for_good};
        }
    }

    void heal() {
        counts_.disk_failures += std::exchange(disk_->failures, 0);
        counts_.memory_failures += std::exchange(memory::failing, {}).failures;
        disk_->failing.reset();
        disk_->capacity_bytes = std::numeric_limits<std::uint64_t>::max();
    }

    /// Returns how the action failed, if it did. Nothing may fail without a cause.
    template <class Action>
    std::optional<errc> attempt(Action&& action) {
        std::optional<errc> failure;
        try {
            action();
        } catch (const tenure::error& error) {
            if (error.code() != errc::io && error.code() != errc::disk_full) throw;
            failure = error.code();
        } catch (const std::bad_alloc&) {
            failure = errc::limit;
        }
        injured_ = injured_ || disk_->failures > 0;
        const bool short_of_space = disk_->capacity_bytes != std::numeric_limits<std::uint64_t>::max();
        require(failure != errc::io || injured_ || disk_->evictions > 0 || memory::failing.failures > 0,
                "errc::io without a cause");
        require(failure != errc::disk_full || disk_->failures > 0 || short_of_space, "errc::disk_full without a cause");
        injured_ = injured_ || failure == errc::io;
        return failure;
    }

    /// Without a power cut, the file shows none of `history_` before the last of these. Once pages are evicted that a
    /// failed sync dropped, it is as after one.
    [[nodiscard]] std::size_t kept_count() const { return disk_->evictions > 0 ? 1 : returned_count_; }

    void open_file() {
        heal();
        injured_ = false;
        if (one_in(2)) sicken();
        level_ = one_in(3) ? durability::power : durability::process;
        if (attempt([&] { program_ = work_.open(file_name, disk_->options(level_)); })) return;
        const std::string found = program_->describe().values;
        while (history_.size() > kept_count() && found != history_.back().values) history_.pop_back();
        require(found == history_.back().values, "reopening lost a commit");
        // A sync may have failed in the background of this very opening.
        if (!injured_) counts_.evictions += std::exchange(disk_->evictions, 0);
        returned_count_ = history_.size();
        in_doubt_ = false;
    }

    void note_synced() {
        require(!in_doubt_, "a sync succeeded after errc::io");
        history_.erase(history_.begin(), history_.end() - 1);
        returned_count_ = 1;
    }

    /// The writer goes on in the middle of the reader's reads.
    void load_beside_writer() {
        heal();
        std::set<std::string> committed{history_.back().values};
        int calls_left = 8;
        disk_->during_read = [&] {
            if (calls_left == 0 || one_in(2)) return;
            ++counts_.torn_reads;
            for (bool more = true; more && program_ && calls_left > 0; more = one_in(2)) {
                --calls_left;
                use_file();
                committed.insert(history_.back().values);
            }
        };
        require(committed.contains(inspect(*disk_).values), "a reader found a state that was not committed meanwhile");
        disk_->during_read = nullptr;
    }

    void use_file() {
        const std::uint64_t choice = in_doubt_ && one_in(2) ? 0 : random_() % 40;
        if (choice <= 1) {
            if (!attempt([&] { program_->close(); })) note_synced();
            program_.reset();
        } else if (choice <= 4) {
            if (!attempt([&] { program_->sync(); })) note_synced();
        } else if (choice == 5) {
            attempt([&] { program_->compact(); });
        } else if (choice == 6) {
            back_up();
        } else if (choice <= 8 && work_.key_of && !disk_->during_read) {
            change_key();
        } else if (!in_doubt_) {
            commit();
        }
    }

    void allow_keys(std::vector<unsigned> numbers) {
        keys_ = std::move(numbers);
        if (work_.key_of) disk_->key = work_.key_of(keys_);
    }

    /// Until it returns, a crash may leave the old key or the new one. From then on, only the new.
    void change_key() {
        std::vector<unsigned> either = keys_;
        either.insert(either.begin(), ++newest_key_);
        allow_keys(either);
        const tenure::key next = work_.key_of({newest_key_});
        if (attempt([&] { program_->change_key(next); })) return;
        ++counts_.key_changes;
        allow_keys({newest_key_});
    }

    void back_up() {
        const std::string now = program_->describe().values;
        backups_.insert(now);
        try {
            if (!attempt([&] { program_->backup(backup_name); })) backups_ = {now};
        } catch (const tenure::error& error) {
            // The journal's backup reads the log, which has lost what was evicted.
            if (error.code() != errc::corrupt || disk_->evictions == 0) throw;
        }
    }

    /// A failed read of a segment is no reason to refuse the next call.
    bool leaves_doubt(std::optional<errc> failure) {
        const bool fails_reads = disk_->failing && disk_->failing->kind == operation::read;
        return failure == errc::io && (!fails_reads || attempt([&] { program_->sync(); }));
    }

    void commit() {
        description next;
        if (const auto refusal = attempt([&] { next = program_->rehearse(random_()); })) {
            in_doubt_ = leaves_doubt(refusal);
            return;
        }
        const std::string before = history_.back().values;
        history_.push_back(next);
        const auto failure = attempt([&] { program_->perform(); });
        const description now = program_->describe();
        require(now.values == (failure ? before : next.values), "a call was not all or nothing in memory");
        in_doubt_ = leaves_doubt(failure);
        if (in_doubt_) return;
        if (failure) history_.back() = now;
        history_.back().leaks = history_.back().leaks || now.leaks;
        returned_count_ = history_.size();
        counts_.commits += failure ? 0 : 1;
        if (!failure && level_ == durability::power && now.values != before) note_synced();
    }

    void capture() {
        const bool power_cut = !one_in(5);
        crashes_.push_back({power_cut ? disk_->after_power_cut() : disk_->after_process_crash(), power_cut, history_,
                            kept_count(), backups_, keys_});
    }

    description inspect(disk& holder) const {
        return holder.exists(file_name) ? work_.inspect(file_name, holder.options()) : nothing_;
    }

    /// It has the key of its own time.
    std::string inspect_backup(disk& holder) const {
        std::vector<unsigned> all(newest_key_ + 1);
        std::iota(all.rbegin(), all.rend(), 0);
        const auto key = work_.key_of ? std::optional(work_.key_of(all)) : std::nullopt;
        tenure::options settings = holder.options();
        settings.key = key ? &*key : nullptr;
        return work_.inspect(backup_name, settings).values;
    }

    /// Leaves in `allowed` what a further power cut may show.
    void require_allowed(crash& state) {
        const description found = inspect(*state.survivor);
        auto& allowed = state.allowed;
        const auto oldest = allowed.begin() + static_cast<std::ptrdiff_t>(state.power_cut ? 0 : state.kept_count - 1);
        require(std::any_of(oldest, allowed.end(), [&](const auto& one) { return one.values == found.values; }),
                state.power_cut ? "a power cut left a state that is not allowed" : "a process crash lost a commit");
        while (allowed.back().values != found.values) allowed.pop_back();
        require(!found.leaks || std::ranges::any_of(
                                    allowed, [&](const auto& one) { return one.leaks && one.values == found.values; }),
                "a leak");
        if (state.power_cut) allowed = {found};
        allowed.back().leaks = allowed.back().leaks || found.leaks;

        const bool backed_up = state.survivor->exists(backup_name);
        const std::string backup = backed_up ? inspect_backup(*state.survivor) : no_backup;
        require(state.allowed_backups.contains(backup), "the backup is neither the old one nor the new");
        if (state.power_cut) state.allowed_backups = {backup};
    }

    /// While both copies of the header are intact, either alone must lead to the same values.
    void require_headers_redundant(const crash& state) {
        if (!state.survivor->exists(file_name)) return;
        const std::string bytes = state.survivor->contents(file_name);
        for (const std::uint64_t offset : tenure::detail::header_offsets) {
            if (bytes.size() < tenure::detail::first_extent_offset) return;
            disk damaged(0);
            damaged.key = state.survivor->key;
            damaged.set_contents(file_name, std::string(bytes).replace(static_cast<std::size_t>(offset), 1, "?"));
            try {
                tenure::detail::read_header(*damaged.open(file_name, tenure::detail::open_mode::read));
            } catch (const tenure::error&) {
                continue;
            }
            require(inspect(damaged).values == state.allowed.back().values, "the two headers lead to different values");
        }
    }

    void require_usable(const crash& state) {
        const auto copy = state.survivor->after_process_crash();
        const auto recovered = work_.open(file_name, copy->options());
        require(recovered->describe().values == state.allowed.back().values,
                "a writer found other values than a reader");
        const description expected = recovered->rehearse(random_());
        recovered->perform();
        recovered->sync();
        const description found = inspect(*copy->after_power_cut());
        require(found.values == expected.values, "a commit after recovery was lost");
        require(!found.leaks || expected.leaks, "a leak outlived recovery");
    }

    void verify_crashes() {
        const auto fault = std::exchange(memory::failing, {});
        for (crash& state : crashes_) {
            ++(state.power_cut ? counts_.power_cuts : counts_.process_crashes);
            require_allowed(state);
            if (state.power_cut && one_in(4)) require_headers_redundant(state);
            require_usable(state);
        }
        memory::failing = fault;
        // Going on from one of them puts the next crashes into its recovery.
        if (!crashes_.empty() && one_in(8)) {
            crash next = std::move(crashes_[random_() % crashes_.size()]);
            shut_down();
            disk_ = std::move(next.survivor);
            history_ = std::move(next.allowed);
            returned_count_ = history_.size();
            backups_ = std::move(next.allowed_backups);
            keys_ = std::move(next.keys);
            boot();
        }
        crashes_.clear();
    }

    const workload& work_;
    std::mt19937_64 random_;
    tally& counts_;
    std::unique_ptr<disk> disk_;
    std::unique_ptr<program> program_;
    durability level_ = durability::process;
    bool injured_ = false;   ///< Whether the disk has failed the open file.
    bool in_doubt_ = false;  ///< Whether the open file has thrown `errc::io` at a commit.

    description nothing_;
    std::vector<description> history_;  ///< From the last synced state on, with one more that may be under way.
    std::size_t returned_count_ = 1;
    std::set<std::string> backups_{no_backup};
    std::vector<unsigned> keys_;  ///< One of these opens the file.
    unsigned newest_key_ = 0;
    std::vector<crash> crashes_;
};

}  // namespace

std::string run_trial(const workload& work, std::uint64_t seed, tally& counts) {
    int step = 0;
    try {
        for (trial running(work, seed, counts); step < steps_per_trial; ++step) running.step();
    } catch (const std::exception& violation) {
        return "seed " + std::to_string(seed) + ", step " + std::to_string(step) + ": " + violation.what();
    }
    return {};
}

}  // namespace simulator
