#include "journal/assembler.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include "core/short_copy.hpp"
#include "memory/block_memory.hpp"

namespace tenure::detail {
namespace {

/// Copying this much costs about as much as a splice in a rope.
constexpr std::uint64_t cheap_copy_bytes = 4096;
/// Of its size, what an allocation may take besides while it is assembled.
constexpr std::uint64_t spare_share = 32;
constexpr std::uint64_t least_gathered_bytes = 16 << 10;

unique_bytes exact_block(std::uint32_t bytes) { return unique_bytes(allocate_bytes(bytes, bytes)); }

}  // namespace

std::byte* assembler::draft::bytes_at(std::uint64_t address) noexcept {
    if (address >= no_address) return nullptr;
    return address >= added_address ? added.data() + (address - added_address) : bytes_of(base.get()) + address;
}

void assembler::draft::splice(std::uint32_t offset_bytes, std::uint32_t removed_bytes, std::uint32_t inserted_bytes,
                              const std::byte* inserted) {
    layout.replace(offset_bytes, removed_bytes, inserted_bytes,
                   inserted == nullptr ? no_address : added_address + added.size());
    if (inserted != nullptr) added.insert(added.end(), inserted, inserted + inserted_bytes);
}

void assembler::draft::apply(const record& change) {
    if (change.kind == record_kind::splice || change.kind == record_kind::gap) {
        return splice(change.offset_bytes, change.removed_bytes, change.inserted_bytes, change.inserted);
    }
    layout.for_each(change.offset_bytes, change.inserted_bytes, [&](rope::run part) {
        const std::byte* from = change.inserted + (part.offset_bytes - change.offset_bytes);
        if (std::byte* to = bytes_at(part.tag)) {
            std::copy_n(from, part.bytes, to);
        } else {
            splice(part.offset_bytes, part.bytes, part.bytes, from);
        }
    });
}

std::uint64_t assembler::draft::gathered_bytes() const noexcept {
    constexpr std::uint64_t run_bytes = 64;
    return added.size() + layout.run_count() * run_bytes;
}

std::uint32_t assembler::draft::unknown_bytes() const noexcept {
    std::uint32_t bytes = 0;
    layout.for_each(0, layout.size_bytes(), [&](rope::run part) { bytes += part.tag >= no_address ? part.bytes : 0; });
    return bytes;
}

// Splices keep the order of the base's runs, so none that moves down lands on one that moves up, or the reverse.
unique_bytes assembler::draft::settle() {
    const std::uint32_t size = layout.size_bytes();
    std::vector<rope::run> runs;
    runs.reserve(layout.run_count());
    layout.for_each(0, size, [&](rope::run part) { runs.push_back(part); });
    if (!base) base = exact_block(size);
    if (size > base->capacity) resize_bytes(base, size);
    const auto move = [this](rope::run part) {
        std::memmove(bytes_of(base.get()) + part.offset_bytes, bytes_at(part.tag), part.bytes);
    };
    for (const rope::run part : runs) {
        if (part.tag < added_address && part.offset_bytes < part.tag) move(part);
    }
    for (const rope::run part : std::views::reverse(runs)) {
        if (part.offset_bytes > part.tag) move(part);
    }
    for (const rope::run part : runs) {
        if (part.tag >= added_address && part.tag < no_address) move(part);
    }
    base->count = size;
    resize_bytes(base, size);
    return std::move(base);
}

bool assembler::believe(std::uint32_t claimed_bytes) noexcept {
    if (claimed_bytes > credible_bytes_) return false;
    credible_bytes_ -= claimed_bytes;
    return true;
}

void assembler::begin(const record& change) {
    discard(change.id);
    // An honest log may claim more than it holds: a last piece of something large that was freed afterwards.
    if (believe(change.size_bytes - change.inserted_bytes)) {
        unique_bytes& bytes = state_[change.id];
        bytes = exact_block(change.size_bytes);
        std::copy_n(change.inserted, change.inserted_bytes, bytes_of(bytes.get()) + change.offset_bytes);
    } else {
        draft& sparse = drafts_[change.id];
        sparse.splice(0, 0, change.size_bytes, nullptr);
        sparse.apply(change);
    }
}

void assembler::change_draft(draft& spliced, const record& change) {
    spliced.apply(change);
    const std::uint64_t gathered = spliced.gathered_bytes();
    if (gathered <
        std::max({spliced.layout.size_bytes() / spare_share, least_gathered_bytes, 2 * spliced.refused_bytes}))
        return;
    if (!believe(spliced.unknown_bytes())) {
        spliced.refused_bytes = gathered;
        return;
    }
    unique_bytes& bytes = state_[change.id];
    bytes = spliced.settle();
    drafts_.erase(change.id);
}

void assembler::resize_end(unique_bytes& bytes, allocation_id id, std::uint32_t size_bytes) {
    if (bytes->count == bytes->capacity && (roomy_.empty() || roomy_.back() != id)) roomy_.push_back(id);
    if (size_bytes > bytes->capacity || size_bytes < bytes->capacity / 2) {
        const std::uint64_t capacity =
            std::min<std::uint64_t>(size_bytes + size_bytes / spare_share, max_allocation_bytes);
        resize_bytes(bytes, static_cast<std::uint32_t>(capacity));
    }
    bytes->count = size_bytes;
}

void assembler::change_block(unique_bytes& bytes, const record& change) {
    const std::uint32_t old_size = bytes->count, kept_from = change.offset_bytes + change.removed_bytes;
    const std::uint32_t new_size = old_size - change.removed_bytes + change.inserted_bytes;
    if (new_size != old_size) {
        const bool cheap = new_size <= cheap_copy_bytes + 4 * std::uint64_t{change.inserted_bytes};
        if ((!cheap && kept_from != old_size) || (change.inserted == nullptr && !believe(change.inserted_bytes))) {
            draft& spliced = drafts_[change.id];
            spliced.layout.replace(0, 0, old_size, 0);
            spliced.base = std::move(bytes);
            return change_draft(spliced, change);
        }
        if (kept_from == old_size && new_size > cheap_copy_bytes) {
            resize_end(bytes, change.id, new_size);
        } else {
            if (new_size > old_size) resize_bytes(bytes, new_size);
            std::byte* const first = bytes_of(bytes.get());
            std::memmove(first + change.offset_bytes + change.inserted_bytes, first + kept_from, old_size - kept_from);
            bytes->count = new_size;
            resize_bytes(bytes, new_size);
        }
    }
    if (change.inserted != nullptr) {
        std::copy_n(change.inserted, change.inserted_bytes, bytes_of(bytes.get()) + change.offset_bytes);
    }
}

inline void assembler::delay(std::byte* to, const record& change) noexcept {
    if (delayed_count_ == delayed_.size()) do_delayed_writes();
    __builtin_prefetch(to, 1);
    delayed_write& held = delayed_[delayed_count_++];
    held.to = to;
    held.count = change.inserted_bytes;
    copy_short(held.bytes.data(), change.inserted, held.count);
}

void assembler::do_delayed_writes() noexcept {
    for (const delayed_write& held : std::span(delayed_).first(std::exchange(delayed_count_, 0))) {
        copy_short(held.to, held.bytes.data(), held.count);
    }
}

void assembler::apply(const record& change) {
    unique_bytes* const bytes = state_.find(change.id);
    if (bytes == nullptr || change.kind > record_kind::write) return apply_generally(change);
    if (change.kind == record_kind::write && *bytes && change.inserted_bytes <= delayed_[0].bytes.size()) {
        return delay(bytes_of(bytes->get()) + change.offset_bytes, change);
    }
    if (change.kind != record_kind::whole || *bytes || (!drafts_.empty() && drafts_.contains(change.id)))
        return apply_generally(change);
    bytes->reset(allocate_bytes(change.size_bytes, change.size_bytes));
    copy_short(bytes_of(bytes->get()), change.inserted, change.size_bytes);
}

void assembler::apply(std::span<const record> changes) {
    for (const record& change : changes) apply(change);
}

void assembler::apply_generally(const record& change) {
    if (delayed_count_ > 0) do_delayed_writes();
    if (change.kind == record_kind::free) return discard(change.id);
    if (unique_bytes* const bytes = state_.find(change.id); bytes != nullptr && *bytes) {
        if (!change.states_size() || change.size_bytes == (*bytes)->count) return change_block(*bytes, change);
    } else if (const auto found = drafts_.find(change.id); found != drafts_.end()) {
        draft& spliced = found->second;
        if (!change.states_size() || change.size_bytes == spliced.layout.size_bytes())
            return change_draft(spliced, change);
    }
    if (change.states_size()) begin(change);
}

void assembler::discard(allocation_id id) noexcept {
    do_delayed_writes();
    if (unique_bytes* bytes = state_.find(id)) bytes->reset();
    if (!drafts_.empty()) drafts_.erase(id);
}

void assembler::finish() {
    do_delayed_writes();
    for (; !drafts_.empty(); drafts_.erase(drafts_.begin())) {
        unique_bytes& bytes = state_[drafts_.begin()->first];
        bytes = drafts_.begin()->second.settle();
    }
    for (const allocation_id id : std::exchange(roomy_, {})) {
        if (unique_bytes* bytes = state_.find(id); bytes != nullptr && *bytes) resize_bytes(*bytes, (*bytes)->count);
    }
}

}  // namespace tenure::detail
