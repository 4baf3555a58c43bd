#include <algorithm>
#include <tenure/replication.hpp>

#include "replication/rebuild.hpp"

namespace tenure::replication {
namespace {

class restorer {
public:
    restorer(store& from, const std::string& generation) : listed_(from) {
        if (generation.empty()) return;
        const auto found = std::ranges::find(listed_.generations(), generation,
                                             [](const generation_listing& one) { return one.id.text(); });
        if (found == listed_.generations().end())
            throw error(errc::not_found, from.name(), "there is no generation " + generation);
        only_ = &*found;
    }

    state restore(const std::filesystem::path& target, time_point at) {
        try {
            const std::optional<chunk_ref> found = find(at);
            if (!found) {
                const std::optional<time_point> oldest = oldest_time();
                if (!oldest) refuse_empty_store(listed_.home());
                refuse_too_early(at, *oldest);
            }
            rebuild(listed_, *found, target).publish();
            return {found->generation->id.text(), listed_.state(*found).time};
        } catch (const store_damage& damage) {
            if (const std::optional<time_point> oldest = oldest_time(); oldest && at < *oldest)
                refuse_too_early(at, *oldest, damage.what());
            throw damaged_store(listed_.home().name(), damage.what(), earlier_than(damage, target));
        }
    }

private:
    std::optional<chunk_ref> find(time_point at) {
        return only_ != nullptr ? listed_.find(*only_, at) : listed_.find(at);
    }

    std::optional<time_point> oldest_time() {
        const pack_listing packs = list_packs(listed_.home());
        for (const generation_listing& one : listed_.generations()) {
            if (only_ != nullptr && only_ != &one) continue;
            if (const auto first = listed_.oldest_state(one, packs)) return listed_.state(*first).time;
        }
        return std::nullopt;
    }

    [[noreturn]] void refuse_too_early(time_point at, time_point oldest, const std::string& damage = "") const {
        throw error(errc::not_found, listed_.home().name(),
                    "it has no state as early as " + to_string(at) + (damage.empty() ? "" : ", since " + damage) +
                        "; its oldest is of " + to_string(oldest));
    }

    std::optional<chunk_ref> state_before(const store_damage& damage) {
        constexpr std::chrono::milliseconds instant{1};
        if (damage.chunk.generation == nullptr) return find(damage.time - instant);
        const std::optional<chunk_ref> before = listed_.last_state_before(damage.chunk);
        return before ? before : find(damage.chunk.generation->id.time - instant);
    }

    std::optional<time_point> earlier_than(const store_damage& first, const std::filesystem::path& target) {
        // Each further damage lies before the last, unless the store contradicts itself.
        std::set<std::string> met;
        for (std::optional<store_damage> damage = first; met.insert(damage->what()).second;) {
            try {
                const std::optional<chunk_ref> found = state_before(*damage);
                if (!found) return std::nullopt;
                static_cast<void>(rebuild(listed_, *found, target));
                return listed_.state(*found).time;
            } catch (const store_damage& further) {
                damage.emplace(further);
            }
        }
        return std::nullopt;
    }

    catalog listed_;
    const generation_listing* only_ = nullptr;
};

}  // namespace

state restore(store& from, const std::filesystem::path& target, const restore_options& settings) {
    return restorer(from, settings.generation).restore(target, settings.at.value_or(time_point::max()));
}

}  // namespace tenure::replication
