#include "replication/shelf.hpp"

#include <algorithm>

namespace tenure::replication {

shelf::shelf(store& to, bool afresh, const std::optional<dated_id>& known) : store_(to) {
    const std::unique_ptr<catalog> listing = list_from(to, known);
    catalog& listed = *listing;
    std::vector<dated_id> usable;
    time_point newest_time{};
    if (!listed.generations().empty()) time_ = listed.generations().back().id.time;
    try {
        if (const std::optional<chunk_ref> newest = listed.find_in_newest()) {
            newest_time = listed.state(*newest).time;
            time_ = std::max(time_, listed.state(listed.find().value()).time);
            usable = listed.packs_needed(*newest);
            if (!afresh) go_on_from(listed, *newest);
        }
    } catch (const store_damage& damage) {
        // Then nothing says which packs are sound, or are about to be deleted.
        hindrance_ = damage.what();
        return;
    }
    if (afresh) {
        hindrance_ = "one was asked for";
        return;
    }
    // Those that came later were left by a shipment that was cut short.
    for (const auto& [pack, size_bytes] : list_packs(to)) {
        if (pack.time > newest_time) usable.push_back(pack);
    }
    for (const dated_id& pack : usable) {
        try {
            packs_.add(pack, listed.places_in(pack));
            time_ = std::max(time_, pack.time);
        } catch (const store_damage&) {
            // Its segments are shipped again, if any is still in use.
            last_state_.reset();
        }
    }
}

void shelf::go_on_from(catalog& listed, chunk_ref newest) {
    const std::vector<generation_listing::chunk>& all = newest.generation->chunks;
    for (std::size_t index = listed.first_needed(newest).index; index < all.size(); ++index)
        chunks_.push_back(all[index].id);
    const chunk_head last = listed.head(newest.at(all.size() - 1));
    generation_ = newest.generation->id;
    salt_ = listed.state(newest).fields.salt;
    last_state_ = last.state;
    end_ = last.end;
}

bool shelf::has_state(const detail::header& fields) const noexcept {
    return last_state_ && last_state_->fields.synced_position == fields.synced_position &&
           last_state_->fields.file_key == fields.file_key;
}

std::optional<state> shelf::newest() const {
    return last_state_ ? std::optional(state{generation_.text(), last_state_->time}) : std::nullopt;
}

std::size_t shelf::chunks_needed(const detail::header& fields) {
    while (chunks_.size() > 1 && chunks_[1].position <= fields.start.position) chunks_.pop_front();
    return chunks_.size();
}

bool shelf::is_still_there() const {
    return chunks_.empty() || store_.read(chunk_name(generation_, chunks_.back()), 1).has_value();
}

bool shelf::has_all_it_needs() const {
    if (chunks_.empty()) return true;
    std::size_t count = 0;
    const std::string first = chunk_name(generation_, chunks_.front()), last = chunk_name(generation_, chunks_.back());
    // A name sorts after itself without its last letter.
    store_.list(chunk_folder, first.substr(0, first.size() - 1),
                [&](const listed_object& object) { count += object.name <= last ? 1 : 0; });
    if (count < chunks_.size()) return false;
    const std::vector<dated_id> used = packs_.all();
    const pack_listing listed = used.empty() ? pack_listing() : list_packs(store_);
    return std::ranges::all_of(used, [&](const dated_id& pack) { return listed.contains(pack); });
}

bool shelf::is_superseded() const {
    return !chunks_.empty() && catalog(store_, chunk_name(generation_, chunks_.back())).has_later_than(generation_);
}

void shelf::begin(time_point seen, std::filesystem::perms permissions) {
    // A clock that was set back must not put a later state before an earlier one.
    time_ = std::max(seen, time_ + std::chrono::milliseconds(1));
    permissions_ = permissions;
    sent_ = {};
}

void shelf::begin_generation(const detail::extent_start& start) {
    generation_ = dated_id::make(time_);
    end_ = detail::log_cursor{start.offset, start.position};
    chunks_.clear();
    lists_all_ = true;
}

bool shelf::put(const std::string& name, std::string_view head, std::string_view body) {
    const std::string object = envelope::make(name, head, body);
    sent_.bytes += object.size();
    ++sent_.objects;
    // If the answer to an earlier attempt was lost, the object that is in the way is this one.
    return store_.create(name, object, permissions_) || store_.read(name, store::whole) == object;
}

void shelf::add_pack(std::span<const detail::segment_place> places, std::string_view bytes) {
    const dated_id pack = dated_id::make(time_);
    if (!put(pack_name(pack), encode_places(places), bytes)) throw name_taken();
    packs_.add(pack, places);
}

void shelf::put_chunk(const run_list& frames, const chunk_head& head) {
    const chunk_id next{chunks_.empty() ? 0 : chunks_.back().number + 1, end_.value().position, end_.value().checksum};
    // Without this, two copies of a file that have diverged could each add to the same generation.
    if (!put(chunk_name(generation_, next), head.encode(), frames.bytes())) throw name_taken();
    chunks_.push_back(next);
    end_ = head.end;
    last_state_ = head.state;
}

void shelf::add_chunk(const run_list& frames, const detail::log_cursor& end) { put_chunk(frames, {end}); }

shipment shelf::finish(const run_list& frames, const outline& file, const place_set& named) {
    // Otherwise restoring would look into packs that have long been dead, and they would have to be kept.
    lists_all_ = packs_.take_much_change() || lists_all_;
    put_chunk(frames, {file.end(), state_head{time_, permissions_, file.fields(),
                                              lists_all_ ? packs_.all() : packs_.packs_of(named), lists_all_}});
    salt_ = file.fields().salt;
    lists_all_ = false;
    sent_.state = {generation_.text(), time_};
    return sent_;
}

}  // namespace tenure::replication
