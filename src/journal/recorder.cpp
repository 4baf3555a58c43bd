#include "journal/recorder.hpp"

#include <algorithm>
#include <cassert>

#include "core/short_copy.hpp"

namespace tenure::detail {

inline void recorder::note(const record& change) {
    noted_any_ = true;
    pieces_.apply(change, log_.extent_number());
}

[[gnu::always_inline]] inline void recorder::emit_bare(const record& change) {
    log_.advance_to(encode_head(log_.room(max_record_head_bytes).data(), change));
    note(change);
}

inline std::span<std::byte> recorder::room_for(std::uint32_t inserted_bytes) {
    return log_.room(max_record_head_bytes + std::min(inserted_bytes, log_.unbroken_bytes()));
}

[[gnu::always_inline]] inline void recorder::emit_into(std::byte* room, const record& change) {
    std::byte* const bytes = encode_head(room, change);
    if (change.inserted != nullptr) {
        copy_short(bytes, change.inserted, change.inserted_bytes);
    } else if (change.inserted_bytes > 0) {
        source_.read(change.id, change.offset_bytes, {bytes, change.inserted_bytes});
    }
    log_.advance_to(bytes + change.inserted_bytes);
    if (change.kind != record_kind::write) note(change);
}

[[gnu::always_inline]] inline void recorder::emit(const record& change) {
    const auto room = room_for(change.inserted_bytes);
    if (change.inserted_bytes > room.size() - max_record_head_bytes) [[unlikely]] {
        return emit_in_parts(change);
    }
    emit_into(room.data(), change);
}

void recorder::emit_in_parts(record part) {
    if (part.kind == record_kind::whole) part.kind = record_kind::put;
    for (std::uint32_t left = part.inserted_bytes; left > 0; left -= part.inserted_bytes) {
        const auto room = room_for(left);
        part.inserted_bytes =
            static_cast<std::uint32_t>(std::min<std::size_t>(left, room.size() - max_record_head_bytes));
        if (part.kind != record_kind::splice) part.removed_bytes = part.inserted_bytes;
        emit_into(room.data(), part);
        if (part.inserted != nullptr) part.inserted += part.inserted_bytes;
        part.offset_bytes += part.inserted_bytes;
        part.removed_bytes = 0;
    }
}

void recorder::state(const piece_table::piece& range, std::uint32_t size_bytes, const std::byte* bytes) {
    const record_kind kind = range.bytes == size_bytes ? record_kind::whole : record_kind::put;
    emit({kind, range.id, size_bytes, range.offset_bytes, range.bytes, range.bytes, bytes});
}

inline void recorder::state_whole(allocation_id id, std::uint32_t size_bytes) {
    emit({record_kind::whole, id, size_bytes, 0, size_bytes, size_bytes});
}

void recorder::name(allocation_id id, const segment_place& place) {
    constexpr std::uint32_t size = segment_place::stride;
    std::array<std::byte, max_record_head_bytes + size> bytes{};
    record change{record_kind::segment, id, size, 0, size, size};
    std::byte* const slot = encode_head(bytes.data(), change);
    place.encode(slot);
    log_.add_in_clear({bytes.data(), slot + size});
    change.inserted = slot;
    note(change);
}

[[gnu::always_inline]] inline bool recorder::needs_unnaming(allocation_id id) const noexcept {
    return log_.cipher() != nullptr && segments_.find(id) != nullptr;
}

void recorder::unname(allocation_id id) {
    std::array<std::byte, max_record_head_bytes> bytes{};
    log_.add_in_clear({bytes.data(), encode_head(bytes.data(), {record_kind::free, id})});
    note({record_kind::free, id});
}

void recorder::restate(const piece_table::piece& range) {
    if (const segment_ref* content = segments_.find(range.id)) return name(range.id, (*content)->place);
    const std::uint32_t size = pieces_.size_bytes(range.id);
    range.bytes == size ? state_whole(range.id, size) : state(range, size, nullptr);
}

/// Spliced bytes depend on an old extent, which then costs more to clean than it frees. So a large insertion is stated
/// in its own right, and so is growth at either end of something large, as long as the pieces stay few.
bool recorder::deserves_own_piece(const edit& change) const noexcept {
    if (change.inserted_bytes >= piece_bytes_ / 4) return true;
    const std::uint32_t size = pieces_.size_bytes(change.id);
    if (change.inserted_bytes <= change.removed_bytes || size < piece_bytes_) return false;
    return (change.offset_bytes == 0 || change.offset_bytes + change.removed_bytes == size) &&
           pieces_.inherited_extent(change.id, change.offset_bytes) != log_.extent_number() &&
           pieces_.piece_count(change.id) < size / (piece_bytes_ / 4);
}

void recorder::add_edit(const edit& change, const std::byte* inserted) {
    const bool resizes = change.inserted_bytes != change.removed_bytes;
    record logged{resizes ? record_kind::splice : record_kind::write,
                  change.id,
                  0,
                  change.offset_bytes,
                  change.removed_bytes,
                  change.inserted_bytes,
                  inserted};
    assert(pieces_.has(change.id) && pieces_.admits(logged));
    // A large overwrite is stated too, which spares cleaning the same bytes again.
    if (resizes ? !deserves_own_piece(change) : change.inserted_bytes < piece_bytes_) return emit(logged);
    logged.kind = record_kind::gap;
    if (resizes) emit_bare(logged);
    state({change.id, change.offset_bytes, change.inserted_bytes}, pieces_.size_bytes(change.id), inserted);
}

void recorder::add(const change_set& changes, std::span<const named_segment> named) {
    for (const allocation_id id : changes.created) {
        if (!named.empty() && named.front().id == id) [[unlikely]] {
            name(id, named.front().content->place);
            named = named.subspan(1);
            continue;
        }
        const std::uint32_t size = source_.size_bytes(id);
        assert(size > 0);
        if (needs_unnaming(id)) unname(id);
        state_whole(id, size);
    }
    const std::byte* inserted = changes.inserted.data();
    for (const edit& change : changes.edits) {
        add_edit(change, inserted);
        inserted += change.inserted_bytes;
    }
    for (const allocation_id id : changes.freed) needs_unnaming(id) ? unname(id) : emit_bare({record_kind::free, id});
}

}  // namespace tenure::detail
