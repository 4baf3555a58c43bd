#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/core/error.hpp>
#include <tenure/replication/store.hpp>
#include <vector>

/// Continuous backup of a file, restoring it, and live replicas. Link `tenure::replication`. Nothing here takes a key.
namespace tenure::replication {

/// One committed state of the file, as a store has it.
struct state {
    std::string generation;
    time_point time{};  ///< When the replicator saw it. It has every commit that was synced by then.
};

struct shipment {
    replication::state state;
    std::uint64_t bytes = 0;  ///< As the store has them.
    std::uint64_t objects = 0;
};

struct replicator_options {
    /// Every state of this long ago or later stays restorable. Without it, nothing is ever deleted.
    std::optional<std::chrono::milliseconds> keep{};
    /// It holds back the writer's reuse of space only until the file is this much larger than twice its live size.
    std::uint64_t max_growth_bytes = 256 << 20;
    /// Whether to begin with a new generation that relies on nothing in the store.
    bool starts_afresh = false;
    /// While it ships, how often it looks whether another has begun a newer generation.
    std::chrono::milliseconds check_interval = std::chrono::minutes(1);
    /// Is told, as a line for a log, why a generation begins and whatever else a person should know.
    std::function<void(const std::string&)> on_notice{};
};

/// Ships a file that any process may be writing. One thread uses it at a time.
class TENURE_API replicator {
public:
    /// `to` outlives it. It touches neither yet.
    replicator(const std::filesystem::path& file, store& to, replicator_options settings = {});
    replicator(replicator&&) noexcept;
    replicator& operator=(replicator&&) noexcept;
    ~replicator();

    /// Ships what has been synced since the last call; call it about once a second. If nothing has, it returns nothing
    /// and, after the first call, makes no request. After an exception, just call it again.
    std::optional<shipment> ship();
    /// Deletes what `keep` no longer needs, for about `allowed` at most. It looks for that only now and then, and only
    /// after a shipment or a start. Returns how many objects it deleted.
    std::uint64_t prune(std::chrono::milliseconds allowed = std::chrono::hours(24));

    /// What the store had of this file after the last `ship` that returned.
    [[nodiscard]] std::optional<state> shipped() const;
    /// Whether the file has commits beyond that state. Those that its writer has not synced are never shipped.
    [[nodiscard]] bool has_later_commits() const;

private:
    class work;
    std::unique_ptr<work> work_;
};

/// An object that the wanted state needs is missing or damaged. Its code is `errc::corrupt`, and it names the object.
class damaged_store : public error {
public:
    damaged_store(std::string_view store_name, std::string_view cause, std::optional<time_point> earlier)
        : error(errc::corrupt, store_name, cause), earlier_(earlier) {}

    /// Of the newest earlier state, which was restored on trial.
    [[nodiscard]] std::optional<time_point> earlier() const noexcept { return earlier_; }

private:
    std::optional<time_point> earlier_;
};

struct restore_options {
    std::optional<time_point> at{};  ///< The last state that was shipped by then. Without it, the newest.
    std::string generation{};        ///< Unless empty, only this one counts.
};

/// Replaces `target` atomically by a state whose checksums it has verified. Throws `errc::not_found` if there is none,
/// `damaged_store`, or `errc::locked` if `target` has a writer.
TENURE_API state restore(store& from, const std::filesystem::path& target, const restore_options& settings = {});

/// Keeps a file current, for other processes to read and `follow`. It has the file's lock, so they cannot write it.
class TENURE_API replica {
public:
    /// `from` outlives it. Unless it `replaces_any`, a file that exists must be in a state that the store has.
    replica(store& from, const std::filesystem::path& file, bool replaces_any = false);
    replica(replica&&) noexcept;
    replica& operator=(replica&&) noexcept;
    ~replica();

    /// Returns the state that it has moved to, if there was a newer one. After an exception the file is in one of the
    /// store's states, or as it was, and it can be called again.
    std::optional<state> catch_up();

private:
    class work;
    std::unique_ptr<work> work_;
};

struct generation_report {
    std::string name;
    /// Its states from the one to the other can be restored. It has none while its base is being shipped.
    std::optional<time_point> oldest{}, newest{};
    std::uint64_t objects = 0;
    std::uint64_t bytes = 0;  ///< With the segments that were shipped in its time.
    std::string damage{};     ///< What keeps its newest state from being restored, as far as names and heads show.
};

/// Oldest first.
[[nodiscard]] TENURE_API std::vector<generation_report> generations(store& in);

}  // namespace tenure::replication
