#include "evolution/convert_disk.hpp"

#include <algorithm>

#include "log/checksum.hpp"
#include "log/segment_sources.hpp"
#include "packed/table_image.hpp"
#include "packed/table_reader.hpp"
#include "schema/keys.hpp"
#include "schema/layout.hpp"
#include "survey/disk_survey.hpp"

namespace tenure::detail {
namespace {

using owned_entry = std::pair<std::string, std::string>;

/// Takes the keys, or the values, of one conversion out of segments and into them.
class part_converter {
public:
    part_converter(const conversion_means& means, slot_converter& converter, std::size_t index, bool is_key)
        : means_(means), converter_(converter), index_(index), is_key_(is_key) {
        if (!is_key) return;
        old_format_ = key_format_of(means.stored, self_.stored);
        new_format_ = key_format_of(means.expected, self_.expected);
    }

    void unpack(std::string_view packed, std::byte* to) {
        const packed_view bytes{packed, means_.file_name};
        const std::uint32_t stride = means_.stored[self_.stored].stride;
        const unpacked old = is_key_ ? unpacked(bytes, old_format_) : unpacked(bytes, stride);
        if (!checker_) checker_.emplace(means_.stored);
        checker_->require_sound(self_.stored, old, means_.file_name);
        slot_buffer slot(stride);
        add_to_image(means_.stored, self_.stored, old, slot.get().data(), converter_.edit());
        converter_.convert_whole(index_, slot.get().data(), to);
    }
    [[nodiscard]] std::string pack(const std::byte* from) {
        slot_buffer slot(means_.expected[self_.expected].stride);
        converter_.convert_whole(index_, from, slot.get().data());
        return packed(slot.get().data());
    }
    [[nodiscard]] std::string repack(std::string_view old) {
        if (!self_.needs_visiting) return std::string(old);
        slot_buffer slot(means_.expected[self_.expected].stride);
        unpack(old, slot.get().data());
        return packed(slot.get().data());
    }

private:
    [[nodiscard]] std::string packed(const std::byte* slot) const {
        const image_source source(converter_.edit().state());
        return is_key_ ? pack_key_slot(new_format_, slot, source)
                       : pack_slot(means_.expected, self_.expected, slot, source);
    }

    const conversion_means& means_;
    slot_converter& converter_;
    std::size_t index_;
    const conversion& self_ = means_.comparison.conversions()[index_];
    bool is_key_;
    key_format old_format_, new_format_;
    std::optional<value_checker> checker_;
};

std::vector<packed_entry> views_of(const std::vector<owned_entry>& entries) {
    std::vector<packed_entry> views;
    views.reserve(entries.size());
    for (const auto& [key, value] : entries) views.push_back({key, value});
    return views;
}

/// Segments that are converted each time that they are read. The offset of one is the index of what it comes from.
class converted_segments final : public segment_source {
public:
    converted_segments(std::shared_ptr<conversion_means> means, std::size_t index) noexcept
        : means_(std::move(means)), self_(means_->comparison.conversions()[index]) {}

    static segment_ref add(const std::shared_ptr<converted_segments>& to, disk_leaf original) {
        // Until it is written, it goes by the size of the original and by a checksum that stands for that.
        const segment_place place{
            to->originals_.size(),
            xxh3(bytes_in(original.change_bytes()), checksum_of_segment(access::block_of(original.content)) + 1),
            std::max<std::uint32_t>(
                {original.segment_bytes(), static_cast<std::uint32_t>(original.changes.size()), 1})};
        to->originals_.push_back(std::move(original));
        return std::make_shared<const segment>(segment{place, to});
    }

    std::string_view read(const segment_place& place, std::string& room) const override {
        const disk_leaf& original = originals_[static_cast<std::size_t>(place.offset)];
        if (self_.parts.size() == 2) return room = leaf_bytes_of(views_of(entries_of(original, true)));
        const std::string_view old = original.segment()->read(room);
        std::string converted;
        with_scratch_converter(means_, [&](slot_converter& scratch) {
            converted = part_converter(*means_, scratch, self_.parts[0].conversion, false).repack(old);
        });
        // No segment is empty.
        if (converted.empty()) {
            append_varint(converted, 0);
            append_varint(converted, means_->expected[means_->expected[self_.expected].members[0].type].stride);
        }
        return room = std::move(converted);
    }
    bool may_refuse() const noexcept override { return true; }
    std::string_view name() const noexcept override { return means_->file_name; }

    [[nodiscard]] std::vector<owned_entry> entries_of(const disk_leaf& original, bool with_values) const {
        const loaded_leaf old(original);
        std::vector<owned_entry> entries;
        entries.reserve(old.entries.size());
        with_scratch_converter(means_, [&](slot_converter& scratch) {
            part_converter keys(*means_, scratch, self_.parts[0].conversion, true);
            part_converter values(*means_, scratch, self_.parts[1].conversion, false);
            for (const auto& [key, value] : old.entries)
                entries.emplace_back(keys.repack(key), with_values ? values.repack(value) : "");
        });
        return entries;
    }

private:
    std::shared_ptr<conversion_means> means_;
    const conversion& self_;
    std::vector<disk_leaf> originals_;
};

/// One slot of a conversion whose method is `disk`.
class disk_slot_converter {
public:
    disk_slot_converter(const std::shared_ptr<conversion_means>& means, slot_converter& converter, std::size_t index)
        : means_(means), converter_(converter), index_(index) {}

    void convert(const std::byte* from, std::byte* to) {
        const auto needs_visiting = [&](const conversion::part& one) { return all_[one.conversion].needs_visiting; };
        if (old_.kind == new_.kind && std::ranges::none_of(self_.parts, needs_visiting)) {
            std::copy_n(from, pointer_stride, to);
        } else if (self_.parts.size() == 1) {
            convert_value(from, to);
        } else if (old_.kind != kind::disk_map) {
            add_table(table_from(packed_entries(from)), to, edit_);
        } else if (new_.kind != kind::disk_map) {
            unpack_entries(table_at(edit_.state(), from), to);
        } else {
            add_table(converted(table_at(edit_.state(), from)), to, edit_);
        }
    }

private:
    [[nodiscard]] part_converter keys() const { return {*means_, converter_, self_.parts.front().conversion, true}; }
    [[nodiscard]] part_converter values() const { return {*means_, converter_, self_.parts.back().conversion, false}; }

    void convert_value(const std::byte* from, std::byte* to) {
        const segment_ref old = old_.kind == kind::on_disk ? segment_at(edit_.state(), from) : nullptr;
        std::string room;
        if (new_.kind != kind::on_disk) return values().unpack(old ? old->read(room) : "", to);
        if (old) {
            const auto source = std::make_shared<converted_segments>(means_, index_);
            return add_segment(converted_segments::add(source, {.content = handle_to(old)}), to, edit_);
        }
        std::string packed = old_.kind == kind::on_disk ? values().repack("") : values().pack(from);
        add_segment(packed.empty() ? nullptr : segment_in_memory(std::move(packed)), to, edit_);
    }

    [[nodiscard]] std::vector<owned_entry> packed_entries(const std::byte* map) const {
        const std::span<const std::byte> slots = target_of(old_, map, image_source(edit_.state()));
        part_converter key = keys(), value = values();
        std::vector<owned_entry> entries;
        for (std::size_t at = 0; at < slots.size(); at += element_stride(means_->stored, old_)) {
            if (slots[at] != live_entry) continue;
            entries.emplace_back(key.pack(&slots[at + old_.members[0].offset]),
                                 value.pack(&slots[at + old_.members[1].offset]));
        }
        return entries;
    }

    [[nodiscard]] disk_table table_from(const std::vector<owned_entry>& entries) const {
        std::vector<packed_entry> sorted = views_of(entries);
        std::ranges::sort(sorted, {}, &packed_entry::key);
        if (std::ranges::adjacent_find(sorted, {}, &packed_entry::key) == sorted.end()) return build_table(sorted);
        converter_.lose(index_, equal_keys);
        return {};
    }

    void unpack_entries(const disk_table& table, std::byte* to) const {
        const std::size_t stride = element_stride(means_->expected, new_);
        part_converter key = keys(), value = values();
        std::vector<std::byte> slots;
        for (const auto& [fence, leaf] : table.leaves) {
            for (const loaded_leaf loaded(leaf); const packed_entry& entry : loaded.entries) {
                if (slots.size() + stride > max_allocation_bytes) {
                    throw error(errc::limit, means_->file_name,
                                "a converted " + means_->expected.name_of(self_.expected) + " is past 4 GiB");
                }
                slots.resize(slots.size() + stride);
                std::byte* const slot = &slots[slots.size() - stride];
                *slot = live_entry;
                key.unpack(entry.key, slot + new_.members[0].offset);
                value.unpack(entry.value, slot + new_.members[1].offset);
            }
        }
        if (all_[self_.parts[0].conversion].drops_fields &&
            !repeated_keys(means_->expected, new_, slots, image_source(edit_.state())).empty()) {
            converter_.lose(index_, equal_keys);
        }
        store_little(to, slots.empty() ? allocation_id::none : edit_.add(copy_of(slots)));
    }

    /// Leaf by leaf, unless the keys come to sort in another way. Only then is it all in memory at once.
    [[nodiscard]] disk_table converted(const disk_table& old) const {
        const auto source = std::make_shared<converted_segments>(means_, index_);
        const bool keeps_keys = !all_[self_.parts[0].conversion].needs_visiting;
        disk_table fresh{old.size};
        fresh.leaves.reserve(old.leaves.size());
        std::optional<std::string> last;
        for (const auto& [old_fence, leaf] : old.leaves) {
            const bool is_single = leaf.is_single && leaf.changes.empty();
            std::string fence(old_fence);
            if (!keeps_keys) {
                const std::vector<owned_entry> entries = source->entries_of(leaf, false);
                if (entries.empty()) continue;
                const std::string& first = entries.front().first;
                fence = is_single ? first : last ? fence_for(first, *last, true) : "";
                for (const auto& [key, none] : entries) {
                    require_storable_entry(key, "", means_->file_name);
                    if (last && key <= *last) return sorted_anew(old, *source);
                    last = key;
                }
            }
            fresh.leaves.try_emplace(
                fence, disk_leaf{handle_to(converted_segments::add(source, leaf)), {}, leaf.count, is_single});
        }
        return fresh;
    }

    [[nodiscard]] disk_table sorted_anew(const disk_table& old, const converted_segments& source) const {
        std::vector<owned_entry> entries;
        for (const auto& [fence, leaf] : old.leaves)
            std::ranges::move(source.entries_of(leaf, true), std::back_inserter(entries));
        return table_from(entries);
    }

    const std::shared_ptr<conversion_means>& means_;
    slot_converter& converter_;
    image_edit& edit_ = converter_.edit();
    std::size_t index_;
    const std::vector<conversion>& all_ = means_->comparison.conversions();
    const conversion& self_ = all_[index_];
    const descriptor &old_ = means_->stored[self_.stored], &new_ = means_->expected[self_.expected];
};

}  // namespace

void convert_disk_slot(const std::shared_ptr<conversion_means>& means, const program_values* program,
                       slot_converter& converter, std::size_t index, const std::byte* from, std::byte* to) {
    if (program != nullptr && !means->lasting_program) means->lasting_program = program->lasting_copy();
    disk_slot_converter(means, converter, index).convert(from, to);
}

}  // namespace tenure::detail
