#include "mirror/revision.hpp"

#include <algorithm>

#include "core/scratch_list.hpp"

namespace tenure::detail {
namespace {

// A byte's tag is its old offset, or from `given` on the address of a record's byte.
constexpr std::uint64_t given = std::uint64_t{1} << 33, not_given = std::uint64_t{1} << 63;

/// Nothing if some bytes stay unknown.
std::optional<rope> lay_out(std::span<const record> records, std::uint32_t old_bytes) {
    rope layout(rope::tagging::ascending);
    layout.replace(0, 0, old_bytes, 0);
    bool is_present = old_bytes != 0;
    for (const record& change : records) {
        if (change.states_size() && change.size_bytes != layout.size_bytes()) {
            layout.replace(0, layout.size_bytes(), change.size_bytes, not_given);
        }
        is_present = is_present || change.states_size();
        if (!is_present) continue;
        layout.replace(
            change.offset_bytes, change.removed_bytes, change.inserted_bytes,
            change.inserted == nullptr ? not_given : given + reinterpret_cast<std::uintptr_t>(change.inserted));
    }
    bool is_known = true;
    layout.for_each(0, layout.size_bytes(), [&](rope::run part) { is_known = is_known && part.tag < not_given; });
    return is_known ? std::optional(std::move(layout)) : std::nullopt;
}

template <class ReadOld>
void copy_out(const rope& layout, std::uint32_t offset_bytes, std::span<std::byte> out, ReadOld read_old) {
    layout.for_each(offset_bytes, static_cast<std::uint32_t>(out.size()), [&](rope::run part) {
        const auto to = out.subspan(part.offset_bytes - offset_bytes, part.bytes);
        if (part.tag < given) return read_old(static_cast<std::uint32_t>(part.tag), to);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        std::copy_n(reinterpret_cast<const std::byte*>(static_cast<std::uintptr_t>(part.tag - given)), to.size(),
                    to.data());
    });
}

}  // namespace

std::optional<revision::outline> revision::outline_of(std::span<const record> records, std::uint32_t old_bytes) {
    outline found{old_bytes};
    bool is_present = old_bytes != 0;
    for (const record& change : records) {
        if (change.states_size()) {
            if (change.size_bytes != found.size_bytes) found = {change.size_bytes, 0, 0, found.stale_from, false};
            is_present = true;
            continue;
        }
        if (!is_present) continue;
        const std::uint64_t end = std::uint64_t{change.offset_bytes} + change.removed_bytes;
        const std::uint64_t size = std::uint64_t{found.size_bytes} - change.removed_bytes + change.inserted_bytes;
        if (end > found.size_bytes || size > max_allocation_bytes) return std::nullopt;
        const bool is_at_end = end == found.size_bytes, grows = size > found.size_bytes;
        const std::uint32_t first_moved = change.offset_bytes + std::min(change.removed_bytes, change.inserted_bytes);
        if (size != found.size_bytes && !is_at_end)
            found.shifts_from = std::min(found.shifts_from, change.offset_bytes);
        if (size != found.size_bytes && !(is_at_end && grows))
            found.stale_from = std::min(found.stale_from, first_moved);
        if (size < found.size_bytes && !is_at_end) found.shrinks_within = true;
        if (grows) found.grows_at = first_moved;
        found.only_grows =
            found.only_grows && (change.kind == record_kind::write || (is_at_end && change.removed_bytes == 0));
        found.size_bytes = static_cast<std::uint32_t>(size);
    }
    return is_present && found.size_bytes == 0 ? std::nullopt : std::optional(found);
}

unique_bytes revision::assemble(std::span<const record> records, std::span<const std::byte> old) {
    if (const record& last = records.back(); last.kind == record_kind::whole) {
        unique_bytes bytes(allocate_bytes(last.size_bytes, last.size_bytes));
        std::copy_n(last.inserted, last.size_bytes, bytes_of(bytes.get()));
        return bytes;
    }
    const std::optional<rope> layout = lay_out(records, static_cast<std::uint32_t>(old.size()));
    if (!layout) return nullptr;
    unique_bytes bytes(allocate_bytes(layout->size_bytes(), layout->size_bytes()));
    copy_out(*layout, 0, {bytes_of(bytes.get()), bytes->count}, [&](std::uint32_t offset, std::span<std::byte> out) {
        std::copy_n(&old[offset], out.size(), out.data());
    });
    return bytes;
}

// Sorting the records takes a fraction of the time that a rope would.
bool revision::for_each_in_place(std::span<const record> records, std::uint32_t old_bytes, std::uint32_t size_bytes,
                                 subject& bytes) {
    constexpr std::ptrdiff_t looks_ahead = 12;
    reset(order_);
    for (std::size_t at = 0; at < records.size(); ++at) {
        if (records[at].inserted != nullptr) order_.push_back(std::uint64_t{records[at].offset_bytes} << 32 | at);
    }
    std::ranges::sort(order_);
    const auto number_in = [](std::uint64_t key) { return static_cast<std::uint32_t>(key); };
    std::uint32_t known_bytes = old_bytes;
    for (auto first = order_.begin(), last = first; first != order_.end(); first = last) {
        if (order_.end() - first > looks_ahead) bytes.prefetch(static_cast<std::uint32_t>(first[looks_ahead] >> 32));
        const std::uint32_t start = records[number_in(*first)].offset_bytes;
        std::uint32_t end = start;
        for (; last != order_.end() && records[number_in(*last)].offset_bytes <= end; ++last) {
            end = std::max(end, records[number_in(*last)].offset_bytes + records[number_in(*last)].inserted_bytes);
        }
        if (start > known_bytes) return false;
        known_bytes = std::max(known_bytes, end);
        const std::byte* fresh = records[number_in(*first)].inserted;
        if (last - first > 1) {
            std::ranges::sort(first, last, {}, number_in);
            bytes_.resize(end - start);
            for (const std::uint64_t key : std::span(first, last)) {
                const record& change = records[number_in(key)];
                std::copy_n(change.inserted, change.inserted_bytes, bytes_.data() + (change.offset_bytes - start));
            }
            fresh = bytes_.data();
        }
        if (start != end) bytes.replace({start, std::min(end, old_bytes) - start, {fresh, end - start}});
    }
    return known_bytes == size_bytes;
}

bool revision::for_each(std::span<const record> records, const outline& result, std::uint32_t old_bytes,
                        std::uint32_t stride, subject& bytes) {
    reset(bytes_);
    if (result.only_grows) return for_each_in_place(records, old_bytes, result.size_bytes, bytes);
    const std::optional<rope> layout = lay_out(records, old_bytes);
    if (!layout) return false;
    std::uint32_t old_done = 0, done = 0;
    const auto replace_up_to = [&](std::uint32_t old_end, std::uint32_t end) {
        if (old_end == old_done && end == done) return;
        bytes_.resize(end - done);
        copy_out(*layout, done, bytes_,
                 [&](std::uint32_t offset, std::span<std::byte> out) { bytes.read_old(offset, out); });
        bytes.replace({old_done, old_end - old_done, bytes_});
    };
    layout->for_each(0, result.size_bytes, [&](rope::run part) {
        if (part.tag >= given || part.tag % stride != part.offset_bytes % stride) return;
        const std::uint32_t lead = (stride - part.offset_bytes % stride) % stride;
        const std::uint32_t whole_bytes = (part.bytes - std::min(part.bytes, lead)) / stride * stride;
        if (whole_bytes == 0) return;
        replace_up_to(static_cast<std::uint32_t>(part.tag) + lead, part.offset_bytes + lead);
        old_done = static_cast<std::uint32_t>(part.tag) + lead + whole_bytes;
        done = part.offset_bytes + lead + whole_bytes;
    });
    replace_up_to(old_bytes, result.size_bytes);
    return true;
}

}  // namespace tenure::detail
