// The questions that a callback can ask, as answers from the commit's index.
#include <tenure/changes.hpp>
#include <tenure/core/map_index.hpp>

#include "edit/change_index.hpp"
#include "engine/observers.hpp"

namespace tenure {

subscription& subscription::operator=(subscription&& other) noexcept {
    if (this != &other) {
        reset();
        observer_ = std::move(other.observer_);
    }
    return *this;
}

void subscription::reset() noexcept {
    const std::shared_ptr<detail::observer> ended = std::move(observer_);
    if (!ended) return;
    const auto lock = ended->shared_lock->take();
    if (ended->list != nullptr) ended->list->remove(*ended);
}

std::exception_ptr subscription::take_exception() noexcept {
    if (!observer_) return nullptr;
    const auto lock = observer_->shared_lock->take();
    return std::exchange(observer_->failure, nullptr);
}

std::vector<std::string> changes::paths() const { return commit_.paths(); }

namespace detail {
namespace {

/// Throws if it is stale.
place as_it_is_now(place where) {
    static_cast<void>(resolve(where));
    where.id = current_id(where);
    return where;
}

void append(std::vector<index_range>& ranges, index_range next) {
    if (ranges.empty() || ranges.back().first + ranges.back().inserted < next.first) return ranges.push_back(next);
    index_range& last = ranges.back();
    const std::size_t common = std::min(last.first + last.inserted - next.first, next.inserted);
    last.inserted += next.inserted - common;
    last.removed += next.removed - common;
}

// Lengths change only by whole elements, so rounding a splice outwards adds as much to either side of it.
std::vector<index_range> ranges_in(change_index& commit, block* elements) {
    const block_type& type = commit.type_of(elements);
    const std::uint64_t stride = type.element->stride;
    const std::vector<run> suspects = commit.suspect_elements(elements->id);
    auto suspect = suspects.begin();
    std::vector<index_range> ranges;
    std::size_t next = 0;
    const auto scan_to = [&](std::size_t end) {
        for (; suspect != suspects.end(); ++suspect) {
            const std::size_t last = std::size_t{suspect->first} + suspect->count;
            for (next = std::max<std::size_t>(next, suspect->first); next < std::min(end, last); ++next) {
                const value_span element{*type.element, element_at(elements, *type.memory, next), 1};
                if (commit.changed_below(element)) append(ranges, {next, 1, 1});
            }
            if (last > end) break;
        }
    };
    for (const splice& change : commit.splices_of(elements->id)) {
        const std::uint64_t first = change.offset / stride;
        const std::uint64_t inserted = (change.offset + change.inserted + stride - 1) / stride - first;
        const std::uint64_t removed = (inserted * stride - change.inserted + change.removed) / stride;
        scan_to(static_cast<std::size_t>(first));
        append(ranges, {static_cast<std::size_t>(first), static_cast<std::size_t>(inserted),
                        static_cast<std::size_t>(removed)});
        next = static_cast<std::size_t>(first + inserted);
    }
    scan_to(elements->count);
    return ranges;
}

}  // namespace

bool touches(change_index& commit, const place& given, const slot_type& type) {
    if (!is_valid(given)) return true;
    const place where = as_it_is_now(given);
    if (!commit.covers(where)) return false;
    return commit.slot_changed(where, type.stride) || commit.changed_below({type, resolve(where), 1});
}

bool was_replaced(change_index& commit, const place& given) {
    const place where = as_it_is_now(given);
    return commit.covers(where) && !commit.former_blocks(where);
}

std::vector<index_range> changed_indexes(change_index& commit, const place& given) {
    const place where = as_it_is_now(given);
    block* elements = *static_cast<block**>(resolve(where));
    if (!commit.covers(where)) return {};
    const std::size_t count = elements == nullptr ? 0 : elements->count;
    const auto former = commit.former_blocks(where);
    if (!former) return {{0, count, index_range::all}};
    if (former->empty()) return elements == nullptr ? std::vector<index_range>() : ranges_in(commit, elements);
    const std::size_t removed = former->front() == nullptr ? 0 : commit.count_before(former->front());
    if (count == 0 && removed == 0) return {};
    return {{0, count, removed}};
}

std::vector<const void*> changed_entries(change_index& commit, const place& given) {
    const place where = as_it_is_now(given);
    block* map = *static_cast<block**>(resolve(where));
    std::vector<const void*> entries;
    if (!commit.covers(where)) return entries;
    const auto add = [&](const block_type& type, const std::byte* first, std::size_t count) {
        for (; count-- > 0; first += type.memory->element.size_bytes) {
            if (type.index->holds_key(first)) entries.push_back(first);
        }
    };
    const auto add_range = [&](block* from, std::size_t first, std::size_t count) {
        const block_type& type = commit.type_of(from);
        add(type, element_at(from, *type.memory, first), count);
    };
    const auto add_taken_out = [&](const block* from) {
        const block_type& type = commit.type_of(from);
        for (const operation* done : commit.operations_on(from->id)) {
            if (done->out && done->out->filled && is_map_entry(type, *done->type))
                add(type, done->out->values(), done->count);
        }
    };
    const auto former = commit.former_blocks(where);
    if (former && !former->empty() && former->front() != nullptr) {
        add_taken_out(former->front());
        add_range(former->front(), 0, former->front()->count);
    }
    if (map == nullptr) return entries;
    if (!former || !former->empty()) {
        add_range(map, 0, map->count);
        return entries;
    }
    add_taken_out(map);
    for (const index_range& range : ranges_in(commit, map)) add_range(map, range.first, range.inserted);
    return entries;
}

}  // namespace detail
}  // namespace tenure
