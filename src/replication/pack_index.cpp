#include "replication/pack_index.hpp"

namespace tenure::replication {
namespace {

/// What one more request is taken to be worth.
constexpr std::uint64_t request_bytes = 64 << 10;
constexpr std::uint64_t tolerated_waste_bytes = 64 << 20;

}  // namespace

void pack_index::add(const dated_id& pack, std::span<const detail::segment_place> places) {
    const auto [home, is_new] = packs_.try_emplace(pack, usage{request_bytes});
    if (!is_new) return;
    for (const detail::segment_place& place : places) {
        home->second.cost_bytes += place.size_bytes;
        if (homes_.emplace(place, home).second) home->second.used_bytes += place.size_bytes;
    }
    if (home->second.used_bytes == 0) return void(packs_.erase(home));
    all_.cost_bytes += home->second.cost_bytes;
    all_.used_bytes += home->second.used_bytes;
}

void pack_index::forget(const detail::segment_place& place) {
    const auto known = homes_.extract(place);
    if (!known) return;
    usage& of_pack = known.mapped()->second;
    of_pack.used_bytes -= place.size_bytes;
    all_.used_bytes -= place.size_bytes;
    if (of_pack.used_bytes != 0) return;
    all_.cost_bytes -= of_pack.cost_bytes;
    dropped_bytes_ += of_pack.cost_bytes;
    packs_.erase(known.mapped());
}

template <class Test>
void pack_index::forget_if(Test test) {
    for (auto next = homes_.begin(); next != homes_.end();) {
        const auto [place, pack] = *next++;
        if (test(place, pack->second)) forget(place);
    }
}

void pack_index::keep_only(const place_set& used) {
    forget_if([&](const detail::segment_place& place, const usage& /*pack*/) { return !used.contains(place); });
}

void pack_index::forget_sparse_packs() {
    forget_if([](const detail::segment_place& /*place*/, const usage& pack) {
        return pack.cost_bytes > 2 * pack.used_bytes;
    });
}

bool pack_index::is_wasteful() const noexcept { return all_.cost_bytes > 4 * all_.used_bytes + tolerated_waste_bytes; }

bool pack_index::take_much_change() noexcept {
    return dropped_bytes_ > all_.cost_bytes / 8 && std::exchange(dropped_bytes_, 0) != 0;
}

std::vector<dated_id> pack_index::all() const {
    std::vector<dated_id> ids;
    ids.reserve(packs_.size());
    for (const auto& [id, used] : packs_) ids.push_back(id);
    return ids;
}

std::vector<dated_id> pack_index::packs_of(const place_set& places) const {
    std::set<dated_id> packs;
    for (const detail::segment_place& place : places) packs.insert(homes_.at(place)->first);
    return {packs.begin(), packs.end()};
}

}  // namespace tenure::replication
