#include "log/segment_register.hpp"

#include <algorithm>

namespace tenure::detail {

bool segment_register::departure::is_marked(std::span<const position_range> marks) const noexcept {
    const auto next = std::ranges::upper_bound(marks, content->birth_position, {}, &position_range::end);
    return next != marks.end() && next->first < death_position;
}

segment_register::segment_register(const std::shared_ptr<disk_file>& disk)
    : source_(std::make_shared<file_segments>(disk, nullptr)), disk_(*disk) {}

bool segment_register::is_unused() const noexcept {
    bool is_held = std::ranges::any_of(departed_, [](const auto& one) { return one.second.is_held(); });
    named_.for_each([&](allocation_id /*id*/, const segment_ref& one) { is_held = is_held || one.use_count() > 1; });
    return !is_held;
}

void segment_register::set(allocation_id id, segment_ref content) noexcept {
    if (const segment_ref* old = named_.find(id)) {
        --named_count_;
        named_bytes_ -= (*old)->place.size_bytes;
    }
    if (!content) return named_.erase(id);
    ++named_count_;
    named_bytes_ += content->place.size_bytes;
    named_[id] = std::move(content);
}

// One that lay at the same offset was read by nobody, or its space would not have been reused.
void segment_register::depart(segment_ref content, std::uint64_t position) {
    const std::uint64_t offset = content->place.offset;
    const std::uint64_t last_position = std::max(position_, content->birth_position);
    departed_.insert_or_assign(offset, departure{std::move(content), last_position, position});
}

// A transfer or an undo names an old segment again, so its past must go with it.
void segment_register::arrive(allocation_id id, const segment_place& place, std::uint64_t position) {
    make_room(id);
    const auto earlier = departed_.find(place.offset);
    const bool returns = earlier != departed_.end() && earlier->second.content->place == place;
    segment_ref content = returns ? earlier->second.content : source_->at(place);
    if (!returns && known_from_ == 0) content->birth_position = position_ + 1;
    if (!returns) content->seen_position = position;
    if (earlier != departed_.end()) departed_.erase(earlier);
    set(id, std::move(content));
}

void segment_register::load(const by_segment_id<segment_place>& places, std::uint64_t position) {
    known_from_ = position;
    named_.for_each([&](allocation_id id, const segment_ref& content) {
        const segment_place* now = places.find(id);
        if (now != nullptr && *now == content->place) return;
        depart(content, position);
        set(id, nullptr);
    });
    places.for_each([&](allocation_id id, const segment_place& place) {
        if (named_.find(id) == nullptr) arrive(id, place, position);
    });
    position_ = position;
}

void segment_register::follow(std::span<const naming> changes, std::uint64_t position) {
    std::map<allocation_id, segment_place> arriving;
    for (const auto& [id, place] : changes) {
        const segment_ref* old = named_.find(id);
        if (old != nullptr && (*old)->place == place) continue;
        if (old != nullptr) depart(*old, position);
        set(id, nullptr);
        // Another reader may have stopped at a state between the two of ours.
        if (const auto passed = arriving.extract(id); passed && passed.mapped() != place) {
            arrive(id, passed.mapped(), position);
            depart(*named_.find(id), position);
            set(id, nullptr);
        }
        if (place.size_bytes != 0) arriving.emplace(id, place);
    }
    for (const auto& [id, place] : arriving) arrive(id, place, position);
    position_ = position;
}

void segment_register::mark(bool may_write) {
    if (!named_.may_have_any()) return;
    // A reader that has a pin may be about to set a mark anywhere past it.
    const std::uint64_t pin = may_write ? disk_.lowest_pin() : disk_file::no_pin;
    const std::vector<position_range> others = may_write ? disk_.marks_of_others() : std::vector<position_range>();
    if (pin >= known_from_ && (others.empty() || others.front().first >= known_from_)) known_from_ = 0;
    std::erase_if(departed_, [&](const auto& one) {
        return !one.second.is_held() && !one.second.is_marked(others) && pin >= one.second.death_position;
    });

    std::vector<const departure*> held;
    for (const auto& [offset, one] : departed_) {
        if (one.is_held()) held.push_back(&one);
    }
    std::ranges::sort(held, {}, &departure::last_position);
    std::set<std::uint64_t> wanted;
    for (const departure* one : held) {
        if (wanted.empty() || *wanted.rbegin() < one->content->seen_position) wanted.insert(one->last_position);
    }
    if (has_named()) wanted.insert(position_);

    // The new ones first, so that nothing is ever without one.
    for (const std::uint64_t position : wanted) {
        if (marks_.contains(position)) continue;
        disk_.set_mark(position, true);
        marks_.insert(position);
    }
    std::erase_if(marks_, [&](std::uint64_t position) {
        if (!wanted.contains(position)) disk_.set_mark(position, false);
        return !wanted.contains(position);
    });
}

}  // namespace tenure::detail
