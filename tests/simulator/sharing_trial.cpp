#include "simulator/sharing_trial.hpp"

#include <map>
#include <set>

#include "simulator/archive.hpp"
#include "simulator/editing_program.hpp"
#include "simulator/park.hpp"
#include "simulator/turn_watcher.hpp"

namespace simulator {
namespace {

using tenure::durability;
using tenure::errc;

constexpr int sharing_steps = 120;

void insist(bool holds, const char* violation) {
    if (!holds) throw std::logic_error(violation);
}

bool is_another_file(std::optional<errc> code) {
    return code == errc::schema_mismatch || code == errc::not_a_tenure_file;
}

struct park_world {
    using root = park::root;
    using old_root = park::old_root;
    static constexpr bool reads_disk = false;

    static std::string spell(const root& top) { return park::spell(top); }
    static void edit(const tenure::guard<root>& top, std::mt19937_64& random, disk& /*home*/) {
        std::optional<tenure::detached<park::node>> held;
        for (std::uint64_t left = 1 + random() % 3; left > 0; --left) park::edit(top, random(), &held);
    }
};

struct archive_world {
    using root = archive::root;
    using old_root = archive::old_root;
    static constexpr bool reads_disk = true;

    static std::string spell(const root& top) { return archive::spell(top); }
    static void edit(const tenure::guard<root>& top, std::mt19937_64& random, disk& home) {
        archive::model expected = [&] {
            const memory::exposure own(false);
            const disk::calm reading(home);
            return archive::model_of(*top);
        }();
        for (std::uint64_t left = 1 + random() % 4; left > 0; --left) archive::edit(top, expected, random());
    }
};

/// Each state that a write has tried to commit, by its serial number, and the one that it came from.
class lineage {
public:
    explicit lineage(std::string first) { states_[0] = {std::move(first), 0}; }

    void add(std::uint64_t serial, std::string state, std::uint64_t parent) {
        states_[serial] = {std::move(state), parent};
    }
    void require_known(std::uint64_t serial, const std::string& state) const {
        const auto found = states_.find(serial);
        insist(found != states_.end() && found->second.first == state, "a state that nobody committed");
    }
    [[nodiscard]] bool includes(std::uint64_t later, std::uint64_t earlier) const {
        while (later > earlier) later = states_.at(later).second;
        return later == earlier;
    }

private:
    std::map<std::uint64_t, std::pair<std::string, std::uint64_t>> states_;
};

template <class World>
class sharing_trial {
    using root = typename World::root;

public:
    sharing_trial(std::uint64_t seed, sharing_tally& counts, const std::optional<tenure::key>& key)
        : random_(seed), counts_(counts), disk_(std::make_unique<disk>(random_())) {
        disk_->key = key;
        // Followers convert an older file as they read it, until a writer upgrades it.
        if (one_in(2)) tenure::open<typename World::old_root>("f", disk_->options()).close();
        boot();
    }
    sharing_trial(const sharing_trial&) = delete;
    ~sharing_trial() { shut_down(); }

    void step() {
        if (one_in(8)) one_in(2) ? heal() : sicken();
        one_in(3) ? follow(followers_[random_() % followers_.size()], true) : use_writer();
        if (one_in(40)) replace_file();
        if (!cuts_.empty()) verify_cuts();
    }

    /// Once a writer has opened and synced the file, every follower comes to show just what it does.
    void settle() {
        heal();
        for (writer& one : writers_) attempt([&] { one.file.reset(); });
        disk_->eviction_percent = 0;
        const std::string last = spell(*tenure::open<root>("f", disk_->options()));
        tenure::open<root>("f", disk_->options()).write([](auto top) { top.serial().set(top->serial); });
        for (watcher& one : followers_) {
            if (!one.file) continue;
            one.file->refresh();
            insist(spell(**one.file) == last, "a follower never came to the file's state");
            insist(!one.file->wait(std::chrono::seconds(0)), "wait says that an idle log has moved");
        }
    }

private:
    struct writer {
        std::optional<tenure::file<root>> file;
        durability level{};
        std::uint64_t last_commit = 0;
    };
    struct watcher {
        std::optional<tenure::file<root>> file;
        std::uint64_t shown = 0;
        bool is_busy = false;
    };
    struct cut {
        std::unique_ptr<disk> survivor;
        std::uint64_t durable;
    };

    bool one_in(std::uint64_t count) { return random_() % count == 0; }

    [[nodiscard]] std::string spell(const root& top) const {
        const disk::calm reading(*disk_);
        return World::spell(top);
    }
    /// Returns its number.
    std::uint64_t require_known(const root& top) const {
        states_.require_known(top.serial, spell(top));
        return top.serial;
    }

    void boot() {
        disk_->mappable = one_in(2);
        disk_->short_transfers = one_in(3);
        disk_->background_percent = std::array{0U, 20U, 60U}[random_() % 3];
        disk_->eviction_percent = std::array{0U, 0U, 40U}[random_() % 3];
        // Whoever stands on a segment that a failed sync dropped cannot read it.
        if (World::reads_disk) disk_->eviction_percent = 0;
        disk_->while_waiting = [this] {
            ++counts_.turns;
            for (const writer& one : writers_) {
                if (one.file && &one != active_) turn_watcher::look(*one.file);
            }
        };
        disk_->before = [this](operation kind) {
            if (active_ == nullptr || kind == operation::read || disk_->is_caller_dead) return;
            if (one_in(800)) cuts_.push_back({disk_->after_power_cut(), durable_});
            if (one_in(100)) follow(followers_[random_() % followers_.size()], false);
            if (may_be_killed_ && one_in(12)) disk_->is_caller_dead = true;
        };
    }

    void shut_down() {
        heal();
        disk_->before = nullptr;
        for (writer& one : writers_) one = {};
        for (watcher& one : followers_) one = {};
        counts_.evictions += disk_->evictions;
    }

    void sicken() {
        heal();
        const auto after = static_cast<unsigned>(random_() % 30);
        switch (random_() % (disk_->eviction_percent > 0 ? 16 : 8)) {
            case 0: disk_->failing = {operation::read, after}; break;
            case 1: disk_->failing = {operation::write, after}; break;
            case 2: disk_->failing = {operation::write, after, one_in(4), errc::disk_full}; break;
            case 3: disk_->failing = {operation::reserve, after / 8, one_in(2), errc::disk_full}; break;
            case 4:
            case 5:
            case 6: memory::failing = {static_cast<long>(random_() % (one_in(2) ? 60 : 600))}; break;
            default: disk_->failing = {operation::sync, after / 6};
        }
        was_ever_sick_ = true;
    }

    void heal() {
        counts_.disk_failures += std::exchange(disk_->failures, 0);
        counts_.memory_failures += std::exchange(memory::failing, {}).failures;
        disk_->failing.reset();
    }

    template <class Action>
    std::optional<errc> attempt(Action&& action) {
        try {
            const memory::exposure library(true);
            action();
            return std::nullopt;
        } catch (const tenure::error& error) {
            // What a failed sync dropped may go missing from the middle of a load.
            const bool may_be_corrupt = error.code() == errc::corrupt && disk_->evictions > 0;
            // Or it was the creation or the upgrade, so that a writer which had seen that finds the file as before it.
            const bool may_be_old =
                is_another_file(error.code()) && active_ != nullptr && disk_->evictions > 0 && durable_ == 0;
            if (error.code() != errc::io && error.code() != errc::disk_full && !may_be_corrupt && !may_be_old) throw;
            insist(was_ever_sick_ || disk_->is_caller_dead, "a failure without a cause");
            return error.code();
        } catch (const std::bad_alloc&) {
            return errc::limit;
        }
    }

    /// What every state from now on includes.
    [[nodiscard]] std::uint64_t assured() const { return disk_->evictions > 0 ? durable_ : acknowledged_; }

    void follow(watcher& one, bool lets_writers_in) {
        if (one.is_busy || !disk_->exists("f")) return;
        one.is_busy = true;
        const std::uint64_t expected = acknowledged_;
        int writes_left = lets_writers_in && one_in(4) ? 12 : 0;
        if (lets_writers_in) {
            disk_->during_read = [&] {
                for (; writes_left > 0 && !one_in(4); --writes_left, ++counts_.torn_reads) use_writer();
            };
        }
        bool has_changed = true;
        const std::string before = one.file ? spell(**one.file) : "";
        const auto failure = attempt([&] {
            tenure::options settings = disk_->options();
            settings.debug_heap = one_in(2);
            one.file ? void(has_changed = one.file->refresh()) : void(one.file = tenure::follow<root>("f", settings));
        });
        if (lets_writers_in) disk_->during_read = nullptr;
        one.is_busy = false;
        if (!one.file) return;
        insist((has_changed && !failure) || spell(**one.file) == before, "a follower changed without saying so");
        const std::uint64_t now = require_known(**one.file);
        if (failure) return;
        // Once pages are lost, a follower may stand on them until a new header tells it.
        insist(disk_->evictions > 0 || states_.includes(now, expected), "a refresh missed a commit");
        insist(disk_->evictions > 0 || !returned_.contains(one.shown) || states_.includes(now, one.shown),
               "a follower went back");
        counts_.refreshes += std::exchange(one.shown, now) != now ? 1 : 0;
    }

    void use_writer() {
        // Mostly the same one, so that turns have some length.
        if (one_in(3)) current_ = random_() % writers_.size();
        writer& one = *(active_ = &writers_[current_]);
        may_be_killed_ = one_in(12);
        const std::uint64_t choice = random_() % 30;
        std::optional<errc> failure;
        if (!one.file) {
            one = {.level = one_in(3) ? durability::power : durability::process};
            tenure::options settings = disk_->options(one.level);
            settings.take_turns = true;
            failure = attempt([&] { (one.file = tenure::open<root>("f", settings))->keep_history(random_() % 2); });
        } else if (choice < 3) {
            failure = attempt([&] { choice == 0 ? one.file->close() : one.file->sync(); });
            if (!failure && disk_->evictions == 0) durable_ = std::max(durable_, one.last_commit);
            if (choice == 0) one.file.reset();
        } else if (choice < 5) {
            failure = attempt([&] { choice == 3 ? one.file->compact() : one.file->collect(); });
        } else if (choice < 8) {
            failure =
                attempt([&] { one.file->read([&](const root& top) { static_cast<void>(require_current(top)); }); });
        } else {
            failure = write(one);
        }
        if (may_be_killed_) {
            disk_->is_caller_dead = was_ever_sick_ = true;
            ++counts_.kills;
        }
        if (may_be_killed_ || failure == errc::io || is_another_file(failure)) one.file.reset();
        disk_->is_caller_dead = false;
        active_ = nullptr;
    }

    [[nodiscard]] std::uint64_t require_current(const root& top) const {
        const memory::exposure own(false);
        const std::uint64_t found = require_known(top);
        insist(states_.includes(found, assured()), "a writer missed a commit");
        return found;
    }

    std::optional<errc> write(writer& one) {
        const std::uint64_t serial = ++latest_;
        const auto failure = attempt([&] {
            one.file->write([&](const tenure::guard<root>& top) {
                const std::uint64_t parent = require_current(*top);
                insist(!refused_.contains(parent), "a writer went on from a commit that was refused");
                World::edit(top, random_, *disk_);
                top.serial().set(serial);
                const memory::exposure own(false);
                states_.add(serial, spell(*top), parent);
            });
        });
        if (failure && failure != errc::io) refused_.insert(serial);
        if (failure || disk_->is_caller_dead) return failure;
        ++counts_.commits;
        returned_.insert(one.last_commit = acknowledged_ = serial);
        if (one.level == durability::power) durable_ = serial;
        return failure;
    }

    /// By a copy of itself, while the writers have it open and none has the turn.
    void replace_file() {
        if (!disk_->exists("f") || disk_->evictions > 0 || disk_->failing) return;
        attempt([&] {
            tenure::options settings = disk_->options();
            tenure::open<root>("f", settings).backup("copy");
            tenure::open<root>("copy", settings).backup("f");
        });
    }

    void verify_cuts() {
        const auto fault = std::exchange(memory::failing, {});
        std::uint64_t found = 0;
        for (const cut& one : cuts_) {
            ++counts_.power_cuts;
            found = 0;
            if (one.survivor->exists("f")) {
                tenure::options reading = one.survivor->options();
                reading.read_only = true;
                static_cast<void>(checked_leaks("f", reading));
                found = require_known(*tenure::open<root>("f", reading));
            }
            insist(states_.includes(found, one.durable), "a power cut lost a commit that was synced");
        }
        memory::failing = fault;
        if (one_in(4)) {
            shut_down();
            disk_ = std::move(cuts_.back().survivor);
            acknowledged_ = durable_ = found;
            boot();
        }
        cuts_.clear();
    }

    std::mt19937_64 random_;
    sharing_tally& counts_;
    std::unique_ptr<disk> disk_;
    std::array<writer, 3> writers_;
    std::array<watcher, 2> followers_;
    std::size_t current_ = 0;
    writer* active_ = nullptr;
    bool may_be_killed_ = false, was_ever_sick_ = false;

    lineage states_{World::spell(root{})};
    std::uint64_t latest_ = 0, acknowledged_ = 0, durable_ = 0;
    std::set<std::uint64_t> returned_, refused_;
    std::vector<cut> cuts_;
};

template <class World>
std::string run_in(std::uint64_t seed, sharing_tally& counts, const std::optional<tenure::key>& key) {
    int step = 0;
    try {
        sharing_trial<World> running(seed, counts, key);
        for (; step < sharing_steps; ++step) running.step();
        running.settle();
    } catch (const std::exception& violation) {
        return "seed " + std::to_string(seed) + ", step " + std::to_string(step) + ": " + violation.what();
    }
    return {};
}

}  // namespace

std::string run_sharing_trial(std::uint64_t seed, sharing_tally& counts, const std::optional<tenure::key>& key) {
    return run_in<park_world>(seed, counts, key);
}
std::string run_archive_sharing_trial(std::uint64_t seed, sharing_tally& counts,
                                      const std::optional<tenure::key>& key) {
    return run_in<archive_world>(seed, counts, key);
}

}  // namespace simulator
