#include <tenure/replication.hpp>

#include "replication/catalog.hpp"

namespace tenure::replication {

std::vector<generation_report> generations(store& in) {
    catalog listed(in);
    const pack_listing packs = list_packs(in);
    auto next_pack = packs.begin();
    std::vector<generation_report> reports;
    for (const generation_listing& one : listed.generations()) {
        generation_report& report = reports.emplace_back(generation_report{one.id.text()});
        report.objects = one.chunks.size();
        for (const generation_listing::chunk& chunk : one.chunks) report.bytes += chunk.size_bytes;
        const time_point end = &one == &listed.generations().back() ? time_point::max() : (&one)[1].id.time;
        for (; next_pack != packs.end() && next_pack->first.time < end; ++next_pack) {
            ++report.objects;
            report.bytes += next_pack->second;
        }
        if (const auto oldest = listed.oldest_state(one, packs)) report.oldest = listed.state(*oldest).time;
        if (const auto newest = listed.last_state(one)) report.newest = listed.state(*newest).time;
        try {
            const std::optional<chunk_ref> newest = listed.find(one, time_point::max());
            if (!newest) continue;
            static_cast<void>(listed.first_needed(*newest));
            for (const dated_id& pack : listed.packs_needed(*newest)) {
                if (!packs.contains(pack)) report.damage = pack_name(pack) + " is missing";
            }
        } catch (const store_damage& damage) {
            report.damage = damage.what();
        }
    }
    return reports;
}

}  // namespace tenure::replication
