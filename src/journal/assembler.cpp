#include "journal/assembler.hpp"

#include <algorithm>
#include <utility>

namespace tenure::detail {
namespace {

/// Copying this much costs about as much as a splice in a rope.
constexpr std::uint64_t cheap_copy_bytes = 4096;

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

void assembler::change_block(unique_bytes& bytes, const record& change) {
    const std::byte* const old = bytes_of(bytes.get());
    const std::uint32_t old_size = bytes->count;
    const std::uint32_t new_size = old_size - change.removed_bytes + change.inserted_bytes;
    if (new_size != old_size) {
        const bool cheap = new_size <= cheap_copy_bytes + 4 * std::uint64_t{change.inserted_bytes};
        if (!cheap || (change.inserted == nullptr && !believe(change.inserted_bytes))) {
            draft& spliced = drafts_[change.id];
            spliced.layout.replace(0, 0, old_size, 0);
            spliced.base = std::move(bytes);
            return spliced.apply(change);
        }
        unique_bytes resized = exact_block(new_size);
        std::byte* const inserted_at = std::copy_n(old, change.offset_bytes, bytes_of(resized.get()));
        std::copy(old + change.offset_bytes + change.removed_bytes, old + old_size,
                  inserted_at + change.inserted_bytes);
        bytes = std::move(resized);
    }
    if (change.inserted != nullptr) {
        std::copy_n(change.inserted, change.inserted_bytes, bytes_of(bytes.get()) + change.offset_bytes);
    }
}

void assembler::delay(std::byte* to, const record& change) noexcept {
    if (delayed_count_ == delayed_.size()) do_delayed_writes();
    __builtin_prefetch(to, 1);
    delayed_write& held = delayed_[delayed_count_++];
    held.to = to;
    held.count = change.inserted_bytes;
    std::copy_n(change.inserted, held.count, held.bytes.data());
}

void assembler::do_delayed_writes() noexcept {
    for (const delayed_write& held : std::span(delayed_).first(std::exchange(delayed_count_, 0))) {
        std::copy_n(held.bytes.data(), held.count, held.to);
    }
}

void assembler::apply(const record& change) {
    unique_bytes* const bytes = state_.find(change.id);
    const bool in_block = bytes != nullptr && *bytes;
    if (change.kind == record_kind::write && in_block && change.inserted_bytes <= delayed_[0].bytes.size()) {
        return delay(bytes_of(bytes->get()) + change.offset_bytes, change);
    }
    if (delayed_count_ > 0) do_delayed_writes();
    if (change.kind == record_kind::whole && bytes != nullptr && drafts_.empty()) {
        *bytes = exact_block(change.size_bytes);
        std::copy_n(change.inserted, change.size_bytes, bytes_of(bytes->get()));
        return;
    }
    if (change.kind == record_kind::free) return discard(change.id);
    if (in_block) {
        if (!change.states_size() || change.size_bytes == (*bytes)->count) return change_block(*bytes, change);
    } else if (const auto found = drafts_.find(change.id); found != drafts_.end()) {
        draft& spliced = found->second;
        if (!change.states_size() || change.size_bytes == spliced.layout.size_bytes()) return spliced.apply(change);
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
        draft& spliced = drafts_.begin()->second;
        unique_bytes bytes = exact_block(spliced.layout.size_bytes());
        spliced.layout.for_each(0, bytes->count, [&](rope::run part) {
            const std::byte* from = spliced.bytes_at(part.tag);
            if (from != nullptr) std::copy_n(from, part.bytes, bytes_of(bytes.get()) + part.offset_bytes);
        });
        state_[drafts_.begin()->first] = std::move(bytes);
    }
}

}  // namespace tenure::detail
