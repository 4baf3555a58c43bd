// Random edits, restarts and failures. Whatever was shipped comes back, at any time that is kept.
#include "crypto/keys.hpp"
#include "replication/fixture.hpp"
#include "simulator/archive.hpp"

namespace replication_test {
namespace {

class replication_trial {
public:
    explicit replication_trial(std::uint64_t seed) : random_(seed), keeps_all_(seed % 2 == 0) {
        if (seed % 3 == 0) settings_.key = &key_;
        file_ = tenure::open<archive::root>(folder_ / "f", settings_);
        committed_.insert(archive::spell(**file_));
    }

    void step() {
        for (std::uint64_t left = random_() % (one_in(6) ? 60 : 6); left > 0; --left) edit();
        if (one_in(25)) file_->compact();
        if (one_in(25)) {
            file_.reset();
            file_ = tenure::open<archive::root>(folder_ / "f", settings_);
        }
        if (one_in(10)) shipper_.reset();
        if (one_in(30)) copier_.reset();
        if (!one_in(5)) ship();
        if (!shipped_.empty() && !one_in(4)) catch_up();
        if (!shipped_.empty() && one_in(6)) expect_restorable(shipped_.back());
    }

    void finish() {
        for (const auto& one : shipped_) {
            if (keeps_all_ || one.first >= kept_from_) expect_restorable(one);
        }
    }

    unsigned moves_in_place = 0, replacements = 0;
    std::uint64_t pruned = 0;

private:
    using shipped_state = std::pair<replication::time_point, std::string>;

    bool one_in(std::uint64_t count) { return random_() % count == 0; }

    void edit() {
        archive::model expected = archive::model_of(**file_);
        file_->transact([&] { archive::edit(file_->edit(), expected, random_()); });
        committed_.insert(archive::spell(expected));
        if (one_in(8)) file_->sync();
    }

    /// A request fails now and then, before or after it has taken effect.
    template <class Action>
    bool survives(Action action) {
        store_.before = store_.after_create = [this] {
            if (one_in(25)) throw tenure::error(errc::io, "", "the store is down");
        };
        const std::optional<errc> failure = failure_of(action);
        store_.before = store_.after_create = [] {};
        EXPECT_EQ(failure.value_or(errc::io), errc::io);
        return !failure;
    }

    void ship() {
        constexpr auto keep = 40ms;
        if (!shipper_)
            shipper_.emplace(folder_ / "f", store_,
                             replication::replicator_options{keeps_all_ ? std::nullopt : std::optional(keep)});
        file_->sync();
        is_store_known_ = survives([&] { shipper_->ship(); });
        if (!is_store_known_) return;
        shipped_.emplace_back(shipper_->shipped().value().time, archive::spell(**file_));
        survives([&] { pruned += shipper_->prune(); });
        kept_from_ = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()) - keep;
    }

    void catch_up() {
        const fs::path path = folder_ / "replica";
        if (!copier_) copier_.emplace(store_, path, !keeps_all_);
        const auto inode = [&] {
            return tenure::detail::system_files().find(path).value_or(tenure::detail::file_identity{}).inode;
        };
        const std::uint64_t before = inode();
        // It could not replace a file that is followed.
        if (support::is_under_wine) follower_.reset();
        std::optional<replication::state> reached;
        const bool has_caught_up = survives([&] { reached = copier_->catch_up(); });
        if (!fs::exists(path)) return;
        if (reached) ++(inode() == before ? moves_in_place : replacements);
        EXPECT_TRUE(tenure::check(path, {.key = settings_.key}).errors.empty());
        if (follower_) {
            EXPECT_EQ(archive::spell(**follower_), followed_);
            follower_->refresh();
        } else {
            follower_ = tenure::follow<archive::root>(path, {.key = settings_.key});
        }
        followed_ = archive::spell(**follower_);
        EXPECT_TRUE(committed_.contains(followed_));
        EXPECT_TRUE(!has_caught_up || !is_store_known_ || followed_ == shipped_.back().second);
    }

    void expect_restorable(const shipped_state& one) {
        if (&one == &shipped_.back() && !is_store_known_ && !keeps_all_) return;
        replication::restore(store_, folder_ / "restored", {.at = one.first});
        EXPECT_TRUE(tenure::check(folder_ / "restored", {.key = settings_.key}).clean());
        auto file = tenure::open<archive::root>(folder_ / "restored", settings_);
        EXPECT_EQ(archive::spell(*file), one.second);
    }

    std::mt19937_64 random_;
    const bool keeps_all_;
    support::scratch folder_;
    watched_store store_{folder_ / "store"};
    tenure::key key_ = numbered_key(1);
    tenure::detail::environment tiny_ = tenure::detail::environment::tiny();
    tenure::options settings_{.sync_interval = 1h, .environment = &tiny_};
    std::optional<tenure::file<archive::root>> file_, follower_;
    std::optional<replication::replicator> shipper_;
    std::optional<replication::replica> copier_;

    std::set<std::string> committed_;
    std::vector<shipped_state> shipped_;
    replication::time_point kept_from_{};
    bool is_store_known_ = false;
    std::string followed_;
};

TEST(replication, restores_and_replicas_have_what_was_shipped) {
    const char* asked = std::getenv("TENURE_REPLICATION_SEEDS");
    unsigned moves_in_place = 0, replacements = 0;
    std::uint64_t pruned = 0;
    for (std::uint64_t seed = 1; seed <= (asked != nullptr ? std::stoull(asked) : 6) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        replication_trial trial(seed);
        for (int step = 0; step < 50 && !HasFailure(); ++step) trial.step();
        trial.finish();
        moves_in_place += trial.moves_in_place;
        replacements += trial.replacements;
        pruned += trial.pruned;
    }
    EXPECT_GT(std::min<std::uint64_t>({moves_in_place, replacements, pruned}), 10U);
}

}  // namespace
}  // namespace replication_test
