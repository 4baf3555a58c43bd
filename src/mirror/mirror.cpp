#include "mirror/mirror.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>
#include <tenure/string.hpp>

#include "heap/ownership.hpp"
#include "survey/survey.hpp"

namespace tenure::detail {

mirror::update::update(mirror& owner, const segment_table& of_file) noexcept
    : segments(of_file),
      fresh(owner.table_, owner, owner.heap_.name()),
      revising(owner.editor_, owner.table_, owner.view_, fresh, owner.heap_.name()) {}

mirror::mirror(heap& values, editor& edits, thinned_maps& file_view, const schema& types, image unowned)
    : heap_(values), editor_(edits), view_(file_view), types_(types) {
    for (const allocation_id id : ids_in(unowned)) unowned_.emplace(id, std::move(unowned[id]));
    table_.for_each([this](allocation_id id, const entry& /*known*/) { highest_id_ = id; });
    if (!unowned_.empty()) highest_id_ = std::max(highest_id_, unowned_.rbegin()->first);
}

unique_bytes mirror::take(allocation_id id) noexcept {
    const auto found = std::ranges::lower_bound(now_->births, id, {}, &born::id);
    if (found != now_->births.end() && found->id == id) return std::move(found->bytes);
    auto older = unowned_.extract(id);
    return older ? std::move(older.mapped()) : nullptr;
}

segment_ref mirror::segment_of(allocation_id id) const {
    const segment_ref* found = now_->segments.find(id);
    return found == nullptr ? nullptr : *found;
}

// Its content is the same, so a rollback has nothing to take back.
void mirror::follow_segment(allocation_id id) {
    segment_ref moved = segment_of(id);
    const segment_ref old = table_.segment_of(id);
    if (!moved || !old || !moved->has_content_of(*old)) refuse_commits(heap_.name());
    table_.replace_segment(id, std::move(moved));
}

std::vector<allocation_id> mirror::take_unowned() {
    std::vector<allocation_id> ids;
    ids.reserve(unowned_.size());
    for (const auto& [id, bytes] : unowned_) ids.push_back(id);
    unowned_.clear();
    return ids;
}

void mirror::renumber(allocation_id from, allocation_id to) {
    table_.renumber(from, to);
    if (tracks* tracked = editor_.tracked()) tracked->renumber(from, to);
}

void mirror::move(allocation_id from, allocation_id to) {
    make_room(now_->moves);
    renumber(from, to);
    now_->moves.emplace_back(from, to);
    view_.forget(from);
}

allocation_id mirror::move_aside(allocation_id id) {
    const auto is_taken = [this](std::uint32_t number) {
        const entry* known = table_.find(allocation_id{number});
        return known != nullptr && known->state != life::free;
    };
    std::uint32_t& next = now_->next_spare_id;
    const bool is_first = next == 0;
    next = std::max(next, static_cast<std::uint32_t>(highest_id_));
    do {
        if (next >= UINT32_MAX - 1)
            throw error(errc::limit, heap_.name(), "more allocations than a follower can number");
    } while (is_taken(++next));
    // Those that it passed are of this file's own commits.
    if (is_first) highest_id_ = allocation_id{next - 1};
    move(id, allocation_id{next});
    return allocation_id{next};
}

block*& mirror::handle_of(allocation_id id) const noexcept {
    const entry& child = table_[id];
    const entry& host = table_[child.parent];
    table_.locate(host, {&id, 1});
    block** found = nullptr;
    each_child({*table_.type_of(host).element, table_.element(host, child.position), 1},
               [&](block*& handle, const block_type&) { found = handle == child.elements ? &handle : found; });
    return *found;
}

// Before any edit, since a block must not move once a second handle points at it.
void mirror::make_room_for(const revised& one) {
    const allocation_id id = one.id;
    const block_type& type = table_.type_of(id);
    const std::uint32_t stride = type.element->stride, count = table_[id].elements->count;
    if (one.result.size_bytes % stride != 0 || (holds_one(type.role) && one.result.size_bytes != stride))
        refuse_commits(heap_.name());
    if (holds_one(type.role) || one.result.grows_at == revision::nowhere) return;

    const std::uint32_t old_count = view_.size_bytes(id) / stride, new_count = one.result.size_bytes / stride;
    std::size_t added = new_count - std::min(new_count, old_count);
    // A map keeps the entries that the file drops, so it may grow by more than the file's does.
    if (type.index != nullptr && one.result.shifts_from != revision::nowhere) {
        show_reviser(one, reviser::purpose::count);
        added = now_->revising.added_entries();
    }
    if (added == 0) return;
    const std::size_t index = type.index != nullptr ? count : std::min(one.result.grows_at / stride, count);
    if (!gap_fits(table_[id].elements, *type.memory, index, added)) {
        block*& handle = handle_of(id);
        const std::size_t roomy = std::min<std::size_t>(count + added + count / 2, max_allocation_bytes);
        reallocate(handle, *type.memory, std::max<std::size_t>({count + added, roomy, handle->capacity}));
        table_[id].elements = handle;
    }
    if (type.index != nullptr) reserve_entries(*type.index, table_[id].elements, count + added);
}

// No writer edits a number's digits or a key's text, and doing so would break what relies on them.
void mirror::require_editable_text(const revised& one) const {
    const entry& text = table_[one.id];
    bool is_key = false;
    if (const entry& host = table_[text.parent]; table_.type_of(host).index != nullptr) {
        table_.locate(host, {&one.id, 1});
        const slot_type& item = *table_.type_of(host).element;
        each_child({*item.parts[0], item.part(table_.element(host, text.position), 0, item.native.context), 1},
                   [&](const block* child, const block_type&) { is_key = is_key || child == text.elements; });
    }
    if (is_key || &table_.type_of(text) != &stored<string>::target || one.result.size_bytes <= max_inline_text) {
        refuse_commits(heap_.name());
    }
}

bool mirror::is_restated(const revised& text) const noexcept {
    const block* old = table_[text.id].elements;
    return std::ranges::all_of(text.records, [&](const record& one) {
        return one.states_size() && one.size_bytes == old->count &&
               std::memcmp(one.inserted, bytes_of(old) + one.offset_bytes, one.inserted_bytes) == 0;
    });
}

// The allocations lie all over memory: first the entry of one is fetched, and some time later its block.
void mirror::prefetch(std::span<const record> later) const noexcept {
    constexpr std::size_t near = 8, far = 16, line_bytes = 64;
    if (later.size() <= far) return;
    __builtin_prefetch(table_.find(later[far].id));
    const entry* known = table_.find_live(later[near].id);
    if (known == nullptr) return;
    const std::size_t bytes = sizeof(block) + std::min<std::size_t>(later[near].inserted_bytes, 8 * line_bytes);
    for (std::size_t at = 0; at < bytes; at += line_bytes)
        __builtin_prefetch(reinterpret_cast<const char*>(known->elements) + at);
}

void mirror::sort_out(std::span<const record> records, std::vector<revised>& edited) {
    const allocation_id id = records.front().id;
    const auto last_free =
        std::find_if(records.rbegin(), records.rend(), [](const record& one) { return one.kind == record_kind::free; });
    const bool was_freed = last_free != records.rend(), is_in_heap = table_.find_live(id) != nullptr;
    records = {last_free.base(), records.end()};
    highest_id_ = std::max(highest_id_, id);

    unique_bytes old = unowned_.empty() ? nullptr : take(id);
    if (was_freed) old.reset();
    const std::uint32_t old_bytes = old ? old->count : is_in_heap && !was_freed ? view_.size_bytes(id) : 0;
    const std::optional<revision::outline> result = revision::outline_of(records, old_bytes);
    if (!result || (was_freed && id <= allocation_id::root)) refuse_commits(heap_.name());
    if (is_in_heap && !was_freed) {
        if (table_.type_of(id).part == disk_part::segment || now_->segments.find(id) != nullptr)
            return follow_segment(id);
        revised one{id, records, *result};
        if (table_.type_of(id).role == block_role::text) {
            if (is_restated(one)) return;
            id == allocation_id::schema ? refuse_commits(heap_.name()) : require_editable_text(one);
        }
        return edited.push_back(std::move(one));
    }
    if (result->size_bytes == 0) {
        if (is_in_heap) now_->freed.push_back(id);
        return;
    }
    if (const entry* known = table_.find(id); !old && known != nullptr && known->state != life::free) {
        now_->set_aside.push_back(id);
    }
    now_->births.push_back({id, revision::assemble(records, {old ? bytes_of(old.get()) : nullptr, old_bytes})});
    if (!now_->births.back().bytes) refuse_commits(heap_.name());
}

void mirror::show_reviser(const revised& one, reviser::purpose why) {
    reviser& revising = now_->revising;
    const std::uint32_t old_bytes = view_.size_bytes(one.id);
    revising.begin(one.id, one.result.shifts_from, why);
    if (one.whole) return revising.replace({0, old_bytes, {bytes_of(one.whole.get()), one.whole->count}});
    const std::uint32_t stride = table_.type_of(one.id).element->stride;
    if (!revision_.for_each(one.records, one.result, old_bytes, stride, revising)) refuse_commits(heap_.name());
}

bool mirror::revise(std::vector<revised> edited) {
    for (const revised& one : edited) make_room_for(one);
    for (revised& one : edited) {
        show_reviser(one, reviser::purpose::edit);
        const std::uint32_t first_shifted = now_->revising.finish();
        one.whole.reset();
        const block_type& type = table_.type_of(one.id);
        // The writer has removed its own dead entries. Otherwise ours would pile up for good.
        if (type.index != nullptr && one.result.shrinks_within) now_->revising.remove_holes();
        if (type.role != block_role::sequence || type.index != nullptr) continue;
        // An element that was erased has not come back just because another took its index.
        const std::uint32_t first_stale = one.result.stale_from == revision::nowhere
                                              ? first_shifted
                                              : std::min(first_shifted, one.result.stale_from / type.element->stride);
        if (first_stale != UINT32_MAX) heap_.stamps_.mark_shifted(one.id, first_stale);
    }
    return release();
}

bool mirror::apply(const batch& commits, const segment_table& segments) {
    now_.emplace(*this, segments);
    std::vector<revised> edited;
    commits.for_each_allocation([&](std::span<const record> records, std::span<const record> later) {
        prefetch(later);
        sort_out(records, edited);
    });
    if (tracks* tracked = editor_.tracked(); tracked != nullptr && tracked->any()) {
        retracer& retracing = now_->retracing.emplace(*tracked, table_, view_);
        for (const revised& one : edited) retracing.read(one.id, one.records);
        retracing.dismiss_replaced();
    }
    table_.trust_below(table_.trusted() + now_->births.size() + now_->set_aside.size());
    // An id that the file has given to something else must be free before that is decoded.
    for (allocation_id& id : now_->set_aside) {
        id = move_aside(id);
        if (table_[id].is_live()) now_->freed.push_back(id);
    }
    return revise(std::move(edited));
}

void mirror::give_ids_of_image(std::span<const allocation_pair> pairs) {
    id_table<allocation_id> wanted;
    wanted.trust_below(table_.trusted());
    for (const allocation_pair both : pairs) wanted[both.in_heap] = both.in_image;
    std::vector<allocation_pair> moving;
    table_.for_each([&](allocation_id id, const entry& /*known*/) {
        const allocation_id* to = wanted.find(id);
        if (id > allocation_id::root && (to == nullptr || *to != id))
            moving.push_back({id, to != nullptr ? *to : allocation_id::none});
        highest_id_ = std::max(highest_id_, id);
    });

    std::vector<stamped_id> renumbered;
    for (const auto& [stamp, id] : renumbered_) {
        const allocation_id* to = wanted.find(id);
        if (to != nullptr && *to == id && table_[id].stamp <= stamp) renumbered.push_back({stamp, id});
    }
    for (const auto& [id, to] : moving) {
        if (to == allocation_id::none) continue;
        for (const std::uint64_t stamp : heap_.stamps_.all_of(table_[id])) renumbered.push_back({stamp, to});
    }
    std::ranges::sort(renumbered);
    now_->renumbered_before = std::exchange(renumbered_, std::move(renumbered));

    // Two steps, since each id may be the one that another wants.
    const allocation_id highest = highest_id_;
    for (allocation_pair& one : moving) one.in_heap = move_aside(one.in_heap);
    for (const auto& [aside, to] : moving) {
        if (to != allocation_id::none) {
            move(aside, to);
            continue;
        }
        now_->set_aside.push_back(aside);
        if (table_[aside].is_live()) now_->freed.push_back(aside);
    }
    highest_id_ = highest;
}

bool mirror::replace(image state, bool keeps_ids) {
    now_.emplace(*this, state.segments);
    unowned_.clear();
    view_.forget();
    const survey::fault_handler on_fault = refusing_faults(heap_.name());
    highest_id_ = allocation_id::root;
    std::ranges::for_each(survey(types_, state, on_fault).weak_slots(),
                          [this](const survey::weak_slot& slot) { highest_id_ = std::max(highest_id_, slot.target); });
    for_each_allocation(
        state, [this](allocation_id id, std::uint32_t /*size_bytes*/) { highest_id_ = std::max(highest_id_, id); });
    // Elements and targets are about to be matched by their likeness alone.
    if (tracks* tracked = editor_.tracked()) tracked->dismiss(tracked->without_a_key());
    const std::vector<allocation_pair> pairs = pair_allocations(table_, state, types_, keeps_ids);
    table_.trust_below(2 * state.trusted());
    give_ids_of_image(pairs);

    std::vector<revised> edited;
    for (const allocation_pair both : pairs) {
        unique_bytes bytes = std::move(state[both.in_image]);
        const block_role role = table_.type_of(both.in_image).role;
        const revision::outline result{bytes->count, bytes->count,
                                       role == block_role::sequence ? 0 : revision::nowhere};
        if (table_.type_of(both.in_image).part == disk_part::segment) {
            // Pairing has compared them.
            table_.replace_segment(both.in_image, segment_of(both.in_image));
        } else if (role != block_role::text) {
            edited.push_back({both.in_image, {}, result, std::move(bytes)});
        }
    }
    for (const allocation_id id : ids_in(state)) now_->births.push_back({id, std::move(state[id])});
    return revise(std::move(edited));
}

bool mirror::release() {
    const bool has_changed = now_->revising.has_changed_values(lists_keys_);
    now_->revising.release_old_values();
    for (const allocation_id id : now_->freed) {
        if (table_.is_shared(table_[id])) heap_.ledger_.end_dead(id);
    }
    const auto is_in_use = [this](allocation_id id) {
        return table_[id].is_live() || (table_.is_shared(table_[id]) && table_[id].shares != 0);
    };
    // A weak slot that still holds a freed id now means what was born under that id.
    const auto is_watched = [this](allocation_id id) {
        return table_.is_shared(table_[id]) && shared_header(table_[id].elements).weak_slots != 0;
    };
    if (!heap_.ledger_.lent().complete() || std::ranges::any_of(now_->freed, is_in_use) ||
        std::ranges::any_of(now_->set_aside, is_watched)) {
        refuse_commits(heap_.name());
    }
    return has_changed;
}

void mirror::conclude() {
    std::ranges::sort(now_->freed);
    for (born& one : now_->births) {
        if (one.bytes) unowned_.insert_or_assign(one.id, std::move(one.bytes));
    }
    // What has lost its owner and is still in the file belongs to a `detached`, which may yet be stored again.
    editor_.each_dormant([this](allocation_id id) {
        const entry& known = table_[id];
        const bool is_only_name =
            table_.is_shared(known) &&
            (shared_header(known.elements).standing != standing::kept || known.elements->count == 0);
        if (!is_only_name && !std::ranges::binary_search(now_->freed, id) && !unowned_.contains(id)) {
            each_child(
                elements_of(known.elements, table_.type_of(known)), [](block*, const block_type&) {},
                [this](const block* target, const block_type&) {
                    if (std::ranges::binary_search(now_->set_aside, target->id)) refuse_commits(heap_.name());
                });
            const std::uint32_t size = view_.size_bytes(id);
            unique_bytes bytes(allocate_bytes(size, size));
            view_.read(id, 0, {bytes_of(bytes.get()), size});
            unowned_.emplace(id, std::move(bytes));
        }
        view_.forget(id);
    });
}

void mirror::announce_tracks(std::span<const operation> done) noexcept {
    tracks* tracked = editor_.tracked();
    if (tracked == nullptr) return;
    if (now_ && now_->retracing) {
        now_->retracing->commit();
    } else {
        // A reload may find an entry elsewhere in its map.
        for (const operation& one : done) tracked->follow_keys(one);
    }
    tracked->announce();
}

void mirror::end(bool was_committed) noexcept {
    if (!now_) return;
    if (!was_committed) {
        for (auto moved = now_->moves.rbegin(); moved != now_->moves.rend(); ++moved)
            renumber(moved->second, moved->first);
        if (now_->renumbered_before) renumbered_ = std::move(*now_->renumbered_before);
        view_.forget();
    }
    now_.reset();
}

allocation_id mirror::renumbered(std::uint64_t stamp) const noexcept {
    const auto found = std::ranges::lower_bound(renumbered_, stamp, {}, &stamped_id::stamp);
    return found != renumbered_.end() && found->stamp == stamp ? found->id : allocation_id::none;
}

}  // namespace tenure::detail
