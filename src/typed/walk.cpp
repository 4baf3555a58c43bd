#include <tenure/compare/walk.hpp>

#include "heap/table.hpp"

namespace tenure::detail {

void walk::run_jobs(std::size_t floor) {
    while (jobs_.size() > floor) {
        const job next = jobs_.back();
        jobs_.pop_back();
        if (!differs) next.run(*this, next);
    }
}

place walk::place_of(const position& at, const void* twin) const noexcept {
    const auto offset = static_cast<const std::byte*>(twin) - static_cast<const std::byte*>(at.element);
    return {file_.file, element_stamp(file_.file, at.id, at.index), at.id,
            at.index,   static_cast<std::uint32_t>(offset),         at.slot_offset,
            0};
}

alignment walk::align_slots(const slot_type& type, const flat_pair& values) {
    const std::size_t old_bytes = values.old_count * type.stride;
    const auto slots = std::make_unique_for_overwrite<std::byte[]>(old_bytes + values.fresh_count * type.stride);
    encode_slots(type, values.old, values.old_count, slots.get());
    encode_slots(type, values.fresh, values.fresh_count, slots.get() + old_bytes);
    return align_flat({slots.get(), values.old_count, slots.get() + old_bytes, values.fresh_count, type.stride});
}

void walk::edit_text(const container& text, std::string_view old, std::string_view fresh) {
    const alignment plan = align_flat({old.data(), old.size(), fresh.data(), fresh.size(), 1});
    if (!plan.is_in_place(old.size())) {
        std::string inserted;
        std::size_t next = 0;
        for (const piece& one : plan.pieces) {
            if (one.what == piece::of::fresh) inserted += fresh.substr(next, one.count);
            next += one.count;
        }
        rearrange(text, {0, static_cast<std::uint32_t>(old.size())}, plan.pieces, inserted.data());
    }
    for (const run part : plan.changed) {
        splice_text(text.handle, part.first, part.count,
                    std::as_bytes(std::span(fresh).subspan(part.first, part.count)));
    }
}

void walk::refuse_keys_of(description_source map, const std::string& key) const {
    refuse("in a " + name_of(map) + ", " + (key.empty() ? "two keys" : key + " and another key") +
           " are one key to the file and two to the program, or the reverse; give the map a comparison "
           "that agrees with the key's stored fields");
}

}  // namespace tenure::detail
