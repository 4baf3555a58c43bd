#include <tenure/core/error.hpp>
#include <tenure/tracker.hpp>

#include "dynamic/plain_values.hpp"
#include "edit/tracks.hpp"
#include "engine/engine.hpp"

namespace tenure {

using namespace detail;

namespace {

/// Of a target that may be leaving.
place place_of_target(const view& pointer) {
    require_kind(pointer, {kind::shared, kind::weak}, "a shared or a weak");
    static_cast<void>(pointer.value());
    return dynamic_access::type_of(pointer).types->file->place_of(handle_in(dynamic_access::value_of(pointer))->id, 0);
}

/// Keeps the first of the tracks that it is shown which has this type and suits.
struct track_finder {
    const runtime_type& type;
    tracker::filter suits;
    tracker*& found;

    void operator()(const track& known) const {
        auto* candidate = static_cast<tracker*>(known.client);
        if (found == nullptr && &known.type == type.slot && suits(*candidate)) found = candidate;
    }
};

tracker* find_tracker(const place& where, const runtime_type& type, tracker::filter suits) {
    engine& file = engine_of(where);
    tracker* found = nullptr;
    if (file.tracked() == nullptr) return found;
    file.tracked()->each_among(where.id, where.index, where.index, [&](const track& known) {
        if (known.slot_offset == where.slot_offset) track_finder{type, suits, found}(known);
    });
    return found;
}

/// Throws if it is stale.
place current_place(const cursor& value) {
    place where = dynamic_access::place_of(value);
    const engine& file = engine_of(where);
    static_cast<void>(file.resolve(where));
    where.id = file.site_at(where).id;
    return where;
}

}  // namespace

tracker::tracker(const cursor& value) : type_(&dynamic_access::type_of(value)) { start(current_place(value)); }

tracker::tracker(const view& pointer) : type_(dynamic_access::type_of(pointer).element) {
    start(place_of_target(pointer));
}

void tracker::start(const detail::place& where) {
    origin_ = where;
    track_ = std::make_unique<track>(track{*type_->slot, this});
    const auto tell = [](track& known, bool is_leaving, bool by_refresh) {
        tracker& self = *static_cast<tracker*>(known.client);
        if (!is_leaving) return self.on_return();
        self.on_leave(dynamic_access::make_view(*self.type_, known.last_address, allocation_id::none), by_refresh);
    };
    engine_of(where).start_tracking(tell).add(*track_, site_of(where), where.payload);
}

tracker::~tracker() {
    if (track_->group != nullptr) track_->group->owner->remove(*track_);
}

std::optional<cursor> tracker::place() const {
    engine& file = engine_of(origin_);
    file.require_open();
    const std::optional<site> at = file.tracked()->site_of(*track_);
    if (!at) return std::nullopt;
    const std::uint64_t stamp =
        file.values().stamp_of(file.values().allocations()[at->id], at->index, *track_->payload);
    return dynamic_access::make_cursor(
        *type_, {origin_.file, stamp, at->id, at->index, at->native_offset, at->slot_offset, *track_->payload});
}

bool tracker::is_traceable() const noexcept {
    const track_group* group = track_->group;
    return group != nullptr &&
           (group->id != allocation_id::none || group->holder != nullptr || track_->target != nullptr);
}

bool tracker::is_shared_target() const noexcept { return track_->target != nullptr; }

tracker* tracker::find(const cursor& value, filter suits) {
    const detail::place where = current_place(value);
    return find_tracker(where, dynamic_access::type_of(value), suits);
}

tracker* tracker::find(const view& value, filter suits) {
    const runtime_type& type = dynamic_access::type_of(value);
    if (may_share(type.kind)) return find_tracker(place_of_target(value), *type.element, suits);
    tracker* found = nullptr;
    if (const tracks* tracked = type.types->file->tracked())
        tracked->each_leaving_at(dynamic_access::value_of(value), track_finder{type, suits, found});
    return found;
}

void tracker::on_leave(const view& /*last*/, bool /*by_refresh*/) noexcept {}
void tracker::on_return() noexcept {}

bool cursor::point_at(const tracker& target) const {
    require_kind(**this, {kind::shared, kind::weak}, "a shared or a weak");
    block* const shared = target.track_->target;
    if (shared == nullptr || target.type_ != type_->element) return false;
    plain_values pointer(*type_);
    handle_in(pointer.get()) = shared;
    type_->kind == kind::weak ? add_weak_reference(shared) : add_reference(shared);
    overwrite(place_, *type_->slot, pointer.all());
    return true;
}

}  // namespace tenure
