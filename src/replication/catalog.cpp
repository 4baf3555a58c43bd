#include "replication/catalog.hpp"

#include <algorithm>
#include <set>
#include <tenure/core/error.hpp>

#include "core/text_bytes.hpp"
#include "log/checksum.hpp"

namespace tenure::replication {
namespace {

/// Most heads are shorter, and so are the whole chunks of a few small commits.
constexpr std::size_t first_read_bytes = 2048;
constexpr std::size_t most_kept_starts = 8192;

}  // namespace

catalog::catalog(store& listed, const std::string& after) : store_(listed) {
    std::map<dated_id, generation_listing> found;
    listed.list(chunk_folder, after, [&](const listed_object& object) {
        const auto ids = parse_chunk_name(object.name);
        if (!ids) return;
        generation_listing& one = found.try_emplace(ids->first, generation_listing{ids->first}).first->second;
        one.chunks.push_back({ids->second, object.size_bytes});
        one.first_modified = std::min(one.first_modified, object.modified);
        one.last_modified = std::max(one.last_modified, object.modified);
    });
    for (auto& [id, one] : found) {
        std::ranges::sort(one.chunks, {}, &generation_listing::chunk::id);
        generations_.push_back(std::move(one));
    }
}

std::unique_ptr<catalog> list_from(store& listed, const std::optional<dated_id>& generation) {
    if (generation) {
        auto some = std::make_unique<catalog>(listed, chunk_folder + generation->text());
        if (some->has_later_than({})) return some;
    }
    return std::make_unique<catalog>(listed);
}

pack_listing list_packs(store& listed) {
    pack_listing packs;
    listed.list(pack_folder, "", [&](const listed_object& object) {
        if (const std::optional<dated_id> id = parse_pack_name(object.name)) packs[*id] = object.size_bytes;
    });
    return packs;
}

void refuse_empty_store(const store& listed) {
    throw error(errc::not_found, listed.name(), "there is no such store, or it has no state yet");
}

// It asks twice, since the damage may have been done on the way.
template <class Decode>
auto catalog::read(const std::string& name, bool wants_body, const auto& concerned, Decode decode) {
    const auto fetch = [&](std::uint64_t wanted_bytes) {
        std::optional<std::string> bytes = store_.read(name, wanted_bytes);
        if (!bytes) throw store_damage(name + " is missing", concerned);
        return std::move(*bytes);
    };
    for (int attempt = 0; attempt < 2; ++attempt) {
        try {
            const auto known = starts_.find(name);
            if (known != starts_.end() && (!wants_body || known->second.size() < first_read_bytes))
                return decode(known->second);
            if (wants_body) return decode(fetch(store::whole));
            std::string start = fetch(first_read_bytes);
            if (envelope::head_end(start) > start.size()) return decode(fetch(envelope::head_end(start)));
            if (starts_.size() == most_kept_starts) starts_.clear();
            start.resize(std::min(start.size(), std::max<std::size_t>(first_read_bytes, envelope::head_end(start))));
            return decode(starts_[name] = std::move(start));
        } catch (const malformed_object&) {
            starts_.erase(name);
        }
    }
    throw store_damage(name + " is damaged", concerned);
}

chunk_head catalog::head(chunk_ref chunk) {
    const std::string name = chunk.name();
    return read(name, false, chunk,
                [&](std::string_view object) { return chunk_head::decode(envelope::head(name, object)); });
}

void catalog::for_each_run(chunk_ref chunk, const std::function<void(const frame_run&)>& visit) {
    const std::string name = chunk.name();
    std::string body;
    const auto decode = [&](std::string_view object) { return run_list::decode(body = envelope::body(name, object)); };
    std::ranges::for_each(read(name, true, chunk, decode), visit);
}

std::vector<detail::segment_place> catalog::places_in(const dated_id& pack) {
    const std::string name = pack_name(pack);
    return read(name, false, pack.time,
                [&](std::string_view object) { return decode_places(envelope::head(name, object)); });
}

void catalog::for_each_segment(
    const dated_id& pack, const std::function<void(const detail::segment_place&, std::span<const std::byte>)>& visit) {
    const std::string name = pack_name(pack);
    std::string body;
    const auto places = read(name, true, pack.time, [&](std::string_view object) {
        body = envelope::body(name, object);
        return decode_places(envelope::head(name, object));
    });
    for (auto rest = detail::bytes_in(body); const detail::segment_place& place : places) {
        if (place.size_bytes > rest.size() || detail::xxh3(rest.first(place.size_bytes)) != place.checksum)
            throw store_damage(name + " is damaged", pack.time);
        visit(place, rest.first(place.size_bytes));
        rest = rest.subspan(place.size_bytes);
    }
}

std::optional<state_head> catalog::readable_state(chunk_ref chunk) {
    try {
        return head(chunk).state;
    } catch (const store_damage&) {
        return std::nullopt;
    }
}

std::optional<chunk_ref> catalog::last_state_before(chunk_ref end, std::size_t first) {
    for (std::size_t index = end.index; index-- > first;) {
        if (readable_state(end.at(index))) return end.at(index);
    }
    return std::nullopt;
}

void catalog::require_predecessor(chunk_ref chunk) {
    const std::uint64_t number = chunk.id().number;
    if (chunk.index == 0 ? number == 0 : chunk.at(chunk.index - 1).id().number + 1 == number) return;
    if (chunk.index == 0) throw store_damage("what came before " + chunk.name() + " is missing", chunk);
    const chunk_ref before = chunk.at(chunk.index - 1);
    const detail::log_cursor end = head(before).end;
    const chunk_id missing{before.id().number + 1, end.position, end.checksum};
    throw store_damage(chunk_name(chunk.generation->id, missing) + " is missing", chunk);
}

template <class Test>
catalog::turning_point catalog::bisect(const generation_listing& in, std::size_t end, Test holds) {
    turning_point found;
    for (std::size_t low = 0, high = in.chunks.size(); low < high; end = (low + high) / 2 + 1) {
        const std::optional<chunk_ref> probe = last_state_before({&in, end}, low);
        if (probe && holds(*probe)) {
            found.after = probe;
            high = probe->index;
        } else {
            if (probe) found.before = probe;
            low = end;
        }
    }
    return found;
}

std::optional<chunk_ref> catalog::find(const generation_listing& in, time_point at) {
    if (at < in.id.time) return std::nullopt;
    const auto is_later = [&](chunk_ref one) { return state(one).time > at; };
    // The last first, which is mostly the one.
    const std::optional<chunk_ref> found = bisect(in, in.chunks.size(), is_later).before;
    // No two states of a generation have the same time.
    if (found && state(*found).time == at) return found;
    for (chunk_ref next{&in, found ? found->index + 1 : 0}; next.index < in.chunks.size(); ++next.index) {
        require_predecessor(next);
        if (head(next).state) break;
    }
    return found;
}

std::optional<chunk_ref> catalog::find(time_point at) {
    std::optional<chunk_ref> found;
    for (auto one = generations_.rbegin(); one != generations_.rend(); ++one) {
        if (!found) {
            found = find(*one, at);
        } else if (&*one + 1 == found->generation || one->last_modified >= found->generation->first_modified) {
            // Another replicator may have gone on with it. In a copy of the store, the times tell little.
            try {
                const std::optional<chunk_ref> rival = find(*one, at);
                if (rival && state(*rival).time > state(*found).time) found = rival;
            } catch (const store_damage&) {
                // Most likely it is being deleted.
            }
        }
    }
    return found;
}

std::optional<chunk_ref> catalog::find_in_newest() {
    for (auto one = generations_.rbegin(); one != generations_.rend(); ++one) {
        if (const std::optional<chunk_ref> found = find(*one, time_point::max())) return found;
    }
    return std::nullopt;
}

bool catalog::has_later_than(const dated_id& generation) {
    return std::any_of(generations_.rbegin(), generations_.rend(),
                       [&](const generation_listing& one) { return one.id > generation && last_state(one); });
}

std::optional<chunk_ref> catalog::oldest_state(const generation_listing& in, const pack_listing& packs) {
    const auto is_kept = [&](chunk_ref one) {
        if (state(one).fields.start.position < in.chunks.front().id.position) return false;
        try {
            return std::ranges::all_of(packs_needed(one), [&](const dated_id& pack) { return packs.contains(pack); });
        } catch (const store_damage&) {
            return true;
        }
    };
    return bisect(in, 1, is_kept).after;
}

chunk_ref catalog::first_needed(chunk_ref state) {
    const std::uint64_t start = this->state(state).fields.start.position;
    chunk_ref first = state;
    for (; first.id().position > start; --first.index) {
        require_predecessor(first);
        if (first.index == 0) throw store_damage(first.name() + " is damaged", first);
    }
    return first;
}

std::vector<dated_id> catalog::packs_needed(chunk_ref state) {
    if (!this->state(state).fields.has_segments) return {};
    // Each segment in use has a record in the live log, and so is listed by one of the chunks that have that.
    std::set<dated_id> packs;
    for (std::size_t first = first_needed(state).index, index = state.index + 1; index-- > first;) {
        const std::optional<state_head> one = head(state.at(index)).state;
        if (one) packs.insert(one->packs.begin(), one->packs.end());
        if (one && one->lists_all) break;
    }
    return {packs.rbegin(), packs.rend()};
}

}  // namespace tenure::replication
