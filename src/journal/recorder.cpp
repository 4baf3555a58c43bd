#include "journal/recorder.hpp"

#include <algorithm>
#include <cassert>

namespace tenure::detail {

void recorder::note(const record& change) {
    noted_any_ = true;
    places_.apply(change, log_.extent_number());
}

void recorder::emit_bare(const record& change) {
    log_.advance_to(encode_head(log_.room(max_record_head_bytes).data(), change));
    note(change);
}

void recorder::emit(record change) {
    do {
        const auto room = log_.room(max_record_head_bytes + std::min(change.inserted_bytes, log_.unbroken_bytes()));
        record part = change;
        part.inserted_bytes = static_cast<std::uint32_t>(
            std::min<std::size_t>(change.inserted_bytes, room.size() - max_record_head_bytes));
        if (part.kind != record_kind::splice) part.removed_bytes = part.inserted_bytes;
        if (part.kind == record_kind::put && part.inserted_bytes == part.size_bytes) part.kind = record_kind::whole;

        std::byte* const bytes = encode_head(room.data(), part);
        if (change.inserted != nullptr) {
            std::copy_n(change.inserted, part.inserted_bytes, bytes);
            change.inserted += part.inserted_bytes;
        } else if (part.inserted_bytes > 0) {
            source_.read(part.id, part.offset_bytes, {bytes, part.inserted_bytes});
        }
        log_.advance_to(bytes + part.inserted_bytes);
        if (part.kind != record_kind::write) note(part);

        change.offset_bytes += part.inserted_bytes;
        change.inserted_bytes -= part.inserted_bytes;
        change.removed_bytes = 0;
    } while (change.inserted_bytes > 0);
}

void recorder::restate(piece_table::piece range) {
    emit({record_kind::put, range.id, places_.size_bytes(range.id), range.offset_bytes, range.bytes, range.bytes});
}

/// Spliced bytes depend on an old extent, which then costs more to clean than it frees. So a large insertion is stated
/// in its own right, and so is growth at either end of something large, as long as the pieces stay few.
bool recorder::deserves_own_piece(const edit& change) const noexcept {
    if (change.inserted_bytes >= piece_bytes_ / 4) return true;
    const std::uint32_t size = places_.size_bytes(change.id);
    if (change.inserted_bytes <= change.removed_bytes || size < piece_bytes_) return false;
    return (change.offset_bytes == 0 || change.offset_bytes + change.removed_bytes == size) &&
           places_.inherited_extent(change.id, change.offset_bytes) != log_.extent_number() &&
           places_.piece_count(change.id) < size / (piece_bytes_ / 4);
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
    assert(places_.has(change.id) && places_.admits(logged));
    if (resizes && deserves_own_piece(change)) {
        logged.kind = record_kind::gap;
        emit_bare(logged);
        logged.kind = record_kind::put;
        logged.size_bytes = places_.size_bytes(change.id);
    }
    emit(logged);
}

void recorder::add(const change_set& changes) {
    for (const allocation_id id : changes.created) {
        const std::uint32_t size = source_.size_bytes(id);
        assert(size > 0);
        emit({record_kind::put, id, size, 0, size, size});
    }
    const std::byte* inserted = changes.inserted.data();
    for (const edit& change : changes.edits) {
        add_edit(change, inserted);
        inserted += change.inserted_bytes;
    }
    for (const allocation_id id : changes.freed) emit_bare({record_kind::free, id});
}

}  // namespace tenure::detail
