#include "survey/disk_survey.hpp"

#include <algorithm>

#include "core/formatted.hpp"
#include "io/environment.hpp"
#include "packed/leaf.hpp"
#include "packed/table_image.hpp"
#include "survey/paths.hpp"

namespace tenure::detail {
namespace {

/// Why `work` found damage, if it did.
template <class Work>
std::optional<std::string> damage_in(Work work) {
    try {
        work();
        return std::nullopt;
    } catch (const error& failure) {
        if (failure.code() != errc::corrupt) throw;
        return std::string(failure.cause());
    }
}

class table_surveyor {
public:
    using fault_list = std::function<void(const std::string& steps, std::string cause)>;

    table_surveyor(const schema& types, const descriptor& map, value_checker& values, fault_list on_fault)
        : types_(types),
          key_(map.members[0].type),
          value_(map.members[1].type),
          values_(values),
          on_fault_(std::move(on_fault)) {}

    /// Given `sound`, it puts there all that has no fault.
    void run(const disk_table& table, disk_table* sound) {
        std::uint64_t claimed = 0;
        for (auto leaf = table.leaves.begin(); leaf != table.leaves.end();) {
            const auto& [fence, own] = *leaf++;
            claimed += own.count;
            check_leaf(fence, leaf == table.leaves.end() ? nullptr : &leaf->first, own, sound);
        }
        if (claimed != table.size)
            on_fault_("", formatted("the disk_map has a size of {}, but leaves for {} entries", table.size, claimed));
    }

private:
    void check_leaf(std::string_view fence, const string* next_fence, const disk_leaf& leaf, disk_table* sound) {
        std::optional<loaded_leaf> loaded;
        const auto damage = damage_in([&] { loaded.emplace(leaf); });
        if (damage && damage_in([&] { loaded.emplace(disk_leaf{.changes = leaf.changes}); }) &&
            damage_in([&] { loaded.emplace(disk_leaf{.content = leaf.content}); })) {
            loaded.emplace(disk_leaf());
        }
        if (damage) {
            const std::size_t lost = leaf.count - std::min<std::size_t>(leaf.count, loaded->entries.size());
            on_fault_("", formatted("{}; it had {} entries {}", *damage, lost, position()));
        }

        std::vector<packed_entry> kept;
        for (const packed_entry& entry : loaded->entries) {
            const bool is_in_order = (kept.empty() ? entry.key >= fence : entry.key > kept.back().key) &&
                                     (next_fence == nullptr || entry.key < *next_fence);
            if (is_sound(entry, is_in_order)) kept.push_back(entry);
        }
        bool is_whole = !damage && kept.size() == loaded->entries.size();
        if (is_whole && (kept.size() != leaf.count || kept.empty() || !has_true_flags(fence, leaf))) {
            on_fault_("", formatted("the leaf {} does not have the {} entries that it claims", position(), leaf.count));
            is_whole = false;
        }
        if (!kept.empty()) last_key_ = kept.back().key;
        if (sound == nullptr) return;
        sound->size += kept.size();
        if (is_whole) return void(sound->leaves.try_emplace(fence, leaf));
        for (auto& [new_fence, part] : split_into_leaves(kept, fence, false, default_leaf_bytes))
            sound->leaves.try_emplace(new_fence, std::move(part));
    }

    /// A lookup takes short cuts, on the word of the leaf's flags.
    static bool has_true_flags(std::string_view fence, const disk_leaf& leaf) {
        if (leaf.changes.empty() && !leaf.is_single) return true;
        const loaded_leaf folded(disk_leaf{.content = leaf.content});
        if (leaf.is_single && (folded.entries.size() != 1 || folded.entries[0].key != fence)) return false;
        std::optional<std::string_view> ceiling;
        for (std::string_view changes = leaf.change_bytes(); !changes.empty();) {
            const packed_change change = packed_change::take_last(changes, {});
            if (ceiling && change.key >= *ceiling) return false;
            if (change.is_greatest) ceiling = change.key;
        }
        return !ceiling || folded.entries.empty() || folded.entries.back().key < *ceiling;
    }

    bool is_sound(const packed_entry& entry, bool is_in_order) {
        bool has_key = false;
        const auto damage = damage_in([&] {
            const unpacked key({entry.key}, format_);
            values_.require_sound(key_, key, "");
            if (pack_key_slot(format_, key.slot(), key) != entry.key) refuse_packed("", "a key");
            has_key = true;
            if (!is_in_order) throw error(errc::corrupt, "", "the key is out of order");
            values_.require_sound(value_, unpacked({entry.value}, types_[value_].stride), "");
        });
        if (damage) on_fault_(has_key ? step_to(entry.key) : "", *damage);
        return !damage;
    }

    [[nodiscard]] std::string step_to(std::string_view key) const {
        return key_step(types_, key_, unpacked({key}, format_));
    }
    [[nodiscard]] std::string position() const {
        return last_key_ ? formatted("after the key {}", step_to(*last_key_).substr(1)) : "at the start";
    }

    const schema& types_;
    type_id key_, value_;
    key_format format_ = key_format_of(types_, key_);
    value_checker& values_;
    fault_list on_fault_;
    std::optional<std::string> last_key_;
};

}  // namespace

void value_checker::require_sound(type_id type, const unpacked& value, std::string_view file_name) {
    file_name_ = file_name;
    walk_.walk_value(type, value, first_packed_id + value.count());
    if (walk_.reached() != value.count() + 1) refuse_packed(file_name, "a value");
}

void survey_segments(const schema& types, const image& state, const survey& walk,
                     const std::function<void(finding)>& on_fault, image_edit* mended) {
    if (walk.disk_slots().empty()) return;
    value_checker values(types);
    for (const survey::spot& where : walk.disk_slots()) {
        std::byte* const slot = bytes_of(state.find(where.allocation)->get()) + where.offset_bytes;
        bool is_sound = true;
        const auto report = [&](const std::string& steps, std::string cause) {
            is_sound = false;
            on_fault({walk.path_of(where) + steps, std::move(cause)});
        };
        if (where.type->kind == kind::on_disk) {
            const type_id held = where.type->members[0].type;
            std::string room;
            const auto damage = damage_in([&] {
                values.require_sound(held, unpacked({segment_at(state, slot)->read(room)}, types[held].stride), "");
            });
            if (damage) report("", *damage);
            if (damage && mended != nullptr) store_little(slot, allocation_id::none);
            continue;
        }
        disk_table sound;
        table_surveyor(types, *where.type, values, report)
            .run(table_at(state, slot), mended != nullptr ? &sound : nullptr);
        if (mended != nullptr && (!is_sound || sound.size == 0)) add_table(sound, slot, *mended);
    }
}

}  // namespace tenure::detail
