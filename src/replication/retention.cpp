#include "replication/retention.hpp"

#include "replication/catalog.hpp"

namespace tenure::replication {

// Damage that hides what is needed ends it with an exception, and so deletes nothing.
std::deque<std::string> unneeded_objects(store& in, time_point cutoff) {
    // First, so that no pack is judged by a listing of chunks that is older than it.
    const pack_listing all_packs = list_packs(in);
    pack_listing packs = all_packs;
    catalog listed(in);
    std::optional<chunk_ref> boundary;
    try {
        boundary = listed.find(cutoff);
    } catch (const store_damage& damage) {
        // A shorter time has been kept before.
        if (damage.chunk.generation == nullptr || damage.chunk.index != 0) throw;
    }
    if (!boundary) return {};

    std::deque<std::string> unneeded;
    for (const generation_listing& one : listed.generations()) {
        const chunk_ref end{&one, one.chunks.size()};
        chunk_ref first = end.at(0);
        if (&one == boundary->generation) {
            first = listed.first_needed(*boundary);
        } else if (one.id.time <= cutoff) {
            const std::optional<chunk_ref> last = listed.last_state(one);
            // Without a state, it may be a base that is still on its way.
            if (last ? listed.state(*last).time <= cutoff : one.id < boundary->generation->id) {
                for (std::size_t index = end.index; index-- > 0;) unneeded.push_back(end.at(index).name());
                continue;
            }
        }
        for (std::size_t index = 0; index < first.index; ++index) unneeded.push_back(end.at(index).name());
        if (packs.empty()) continue;

        // A later state of it needs only packs that the oldest does, or that are no older than that.
        const std::optional<chunk_ref> oldest =
            &one == boundary->generation ? boundary : listed.oldest_state(one, all_packs);
        packs.erase(packs.lower_bound({oldest ? listed.state(*oldest).time : one.id.time}), packs.end());
        if (!oldest) continue;
        for (const dated_id& pack : listed.packs_needed(*oldest)) packs.erase(pack);
    }
    for (const auto& [pack, size_bytes] : packs) unneeded.push_back(pack_name(pack));
    return unneeded;
}

}  // namespace tenure::replication
