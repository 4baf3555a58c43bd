#pragma once

#include "journal/change_set.hpp"
#include "journal/piece_table.hpp"
#include "log/log_writer.hpp"

namespace tenure::detail {

/// Turns changes into the records of an open commit, cut to fit its frames, and tells the piece table of each.
class recorder {
public:
    recorder(log_writer& log, piece_table& pieces, const contents& source, const segment_table& segments,
             std::uint32_t piece_bytes) noexcept
        : log_(log), pieces_(pieces), source_(source), segments_(segments), piece_bytes_(piece_bytes) {}

    /// In the order prepare, publish, free. `named` has those of the created that name segments, in their order.
    void add(const change_set& changes, std::span<const named_segment> named = {});
    void name(allocation_id id, const segment_place& place);
    /// States a range of an allocation anew, as the source has it.
    void restate(const piece_table::piece& range);
    /// Whether the piece table has changed.
    [[nodiscard]] bool noted_any() const noexcept { return noted_any_; }

private:
    void note(const record& change);
    /// Whether only a `free` in the clear would tell a reader without the key that its segment has departed.
    [[nodiscard]] bool needs_unnaming(allocation_id id) const noexcept;
    void unname(allocation_id id);
    void state(const piece_table::piece& range, std::uint32_t size_bytes, const std::byte* bytes);
    void state_whole(allocation_id id, std::uint32_t size_bytes);
    void add_edit(const edit& change, const std::byte* inserted);
    [[nodiscard]] bool deserves_own_piece(const edit& change) const noexcept;
    /// Logs `change` as one record or several. Without `inserted`, its bytes come from the source.
    void emit(const record& change);
    void emit_in_parts(record part);
    void emit_into(std::byte* room, const record& change);
    std::span<std::byte> room_for(std::uint32_t inserted_bytes);
    void emit_bare(const record& change);

    log_writer& log_;
    piece_table& pieces_;
    const contents& source_;
    const segment_table& segments_;
    std::uint32_t piece_bytes_;
    bool noted_any_ = false;
};

}  // namespace tenure::detail
