// A commit's changed places as JSON Pointers: a walk down from the root that enters only what leads to a change.
#include <algorithm>

#include "edit/change_index.hpp"
#include "packed/packed_key.hpp"
#include "schema/layout.hpp"
#include "survey/paths.hpp"

namespace tenure::detail {

class change_index::path_lister final : allocation_source {
public:
    explicit path_lister(change_index& commit) noexcept : commit_(commit) {}

    std::vector<std::string> list() && {
        pending_.push_back({allocation_id::root, types_.root(), 0, ""});
        while (!pending_.empty()) {
            here_ = std::move(pending_.back());
            pending_.pop_back();
            path_.erase(here_.parent_length) += here_.steps;
            if (stays_on_disk(types_[here_.owner].kind) && here_.id != allocation_id::root) {
                list_keys();
            } else if (list_changes()) {
                push_children();
            }
        }
        std::ranges::sort(found_);
        found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
        return std::move(found_);
    }

private:
    struct allocation {
        allocation_id id;
        type_id owner;
        std::size_t parent_length;  ///< Of the path.
        std::string steps;
    };
    /// Bytes of one element's slot.
    struct range {
        std::uint32_t index, offset_bytes, size_bytes;
    };

    // Keys point only at texts, whose bytes in memory are those in the file.
    [[nodiscard]] std::span<const std::byte> bytes(allocation_id id) const override {
        return {bytes_of(table_[id].elements), table_[id].elements->count};
    }

    void encode(const void* element) {
        const slot_type& type = *table_.type_of(here_.id).element;
        slot_.resize(type.stride);
        encode_slots(type, element, 1, slot_.data());
    }
    /// In the element that was encoded last.
    std::string steps_to(const range& part) {
        return steps_within(types_, *this, {here_.owner, here_.id == allocation_id::root, part.index, slot_.data()},
                            part.offset_bytes, part.size_bytes, SIZE_MAX);
    }

    /// Returns whether the allocation was listed in parts, and not as a whole.
    bool list_changes() {
        const entry& known = table_[here_.id];
        const block_type& type = table_.type_of(known);
        const std::uint32_t stride = type.element->stride;
        changed_.clear();
        for (const operation* done : commit_.operations_on(here_.id)) {
            const bool is_scalar = done->what == operation::of::scalar;
            const bool is_of_entries = type.index != nullptr && !is_scalar && is_map_entry(type, *done->type);
            // Dead entries that come or go are no change, but they shift those that are listed already.
            if (is_of_entries && done->is_upkeep && changed_.empty()) continue;
            if (is_of_entries && !done->is_upkeep) {
                for (std::uint32_t one = 0; one < done->count; ++one) {
                    if (done->what != operation::of::remove) changed_.push_back({done->at.index + one, 0, stride});
                    if (done->out) list_entry(type, done->out->values() + one * type.memory->element.size_bytes);
                }
            } else if (type.role != block_role::text && done->overwrites() && done->size_bytes() <= stride) {
                changed_.push_back({done->at.index, done->at.slot_offset, done->size_bytes()});
            } else {
                found_.push_back(path_);
                return false;
            }
        }
        std::ranges::sort(changed_, {},
                          [](range one) { return std::tuple(one.index, one.offset_bytes, ~one.size_bytes); });
        const auto contains = [](range outer, range inner) {
            return outer.index == inner.index && inner.offset_bytes < outer.offset_bytes + outer.size_bytes;
        };
        std::vector<range> outermost;
        for (const range part : changed_) {
            if (part.index >= known.elements->count || (!outermost.empty() && contains(outermost.back(), part)))
                continue;
            const std::byte* element = table_.element(known, part.index);
            if (outermost.empty() || outermost.back().index != part.index) encode(element);
            outermost.push_back(part);
            if (type.index == nullptr || type.index->holds_key(element)) found_.push_back(path_ + steps_to(part));
        }
        changed_ = std::move(outermost);
        return true;
    }

    void list_keys() {
        if (types_[here_.owner].kind != kind::disk_map) return;
        const type_id key = types_[here_.owner].members[0].type;
        const key_format format = key_format_of(types_, key);
        commit_.each_changed_key(here_.id, [&](std::string_view packed) {
            found_.push_back(path_ + key_step(types_, key, unpacked({packed}, format)));
        });
    }

    void list_entry(const block_type& map, const std::byte* taken_out) {
        if (!map.index->holds_key(taken_out)) return;
        encode(taken_out);
        found_.push_back(path_ + steps_to({0, 0, map.element->stride}));
    }

    [[nodiscard]] bool may_lead_to_change(allocation_id id) const {
        return commit_.dirty_.contains(id) ||
               (commit_.shared_is_dirty_ && table_.type_of(id).element->each_owned != nullptr);
    }

    void push_children() {
        auto next_change = changed_.begin();
        for (const run suspects : commit_.suspect_elements(here_.id)) push_children(suspects, next_change);
    }

    void push_children(run suspects, std::vector<range>::iterator& next_change) {
        const entry& known = table_[here_.id];
        for (std::uint32_t index = suspects.first; index != suspects.first + suspects.count; ++index) {
            bool any = false;
            each_child({*table_.type_of(known).element, table_.element(known, index), 1},
                       [&](const block* child, const block_type&) { any = any || may_lead_to_change(child->id); });
            if (!any) continue;
            encode(table_.element(known, index));
            pointer_list pointers;
            here_.id == allocation_id::root ? list_pointers(types_, here_.owner, slot_.data(), pointers)
                                            : list_pointers_within(types_, here_.owner, slot_, pointers);
            for (const owning_pointer& pointer : pointers) {
                const range part{index, static_cast<std::uint32_t>(pointer.at - slot_.data()), pointer_stride};
                const std::pair start(index, part.offset_bytes);
                next_change = std::find_if(next_change, changed_.end(), [&](range one) {
                    return std::pair(one.index, one.offset_bytes + one.size_bytes) > start;
                });
                if (next_change != changed_.end() && std::pair(next_change->index, next_change->offset_bytes) <= start)
                    continue;
                const allocation_id id = pointer.target();
                if (!may_lead_to_change(id) || (table_.is_shared(table_[id]) && !entered_.insert(id).second)) continue;
                pending_.push_back({id, pointer.declared, path_.size(), steps_to(part)});
            }
        }
    }

    change_index& commit_;
    const table& table_ = commit_.table_;
    const schema& types_ = commit_.types_;
    std::vector<allocation> pending_;
    allocation here_{};
    std::string path_;            ///< Of `here_`.
    std::vector<range> changed_;  ///< In `here_`, ascending.
    std::vector<std::byte> slot_;
    std::unordered_set<allocation_id> entered_;
    std::vector<std::string> found_;
};

std::vector<std::string> change_index::paths() {
    build();
    return path_lister(*this).list();
}

}  // namespace tenure::detail
