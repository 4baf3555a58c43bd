#include "packed/packed_value.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

#include "journal/record.hpp"
#include "memory/segment.hpp"

namespace tenure::detail {
namespace {

/// Fewer cost as much to leave out as to keep.
constexpr std::size_t least_zeros = 3;

}  // namespace

void append_varint(std::string& out, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
    out.push_back(static_cast<char>(number));
}

void refuse_packed(std::string_view file_name, std::string_view what) {
    throw error(errc::corrupt, file_name, std::string(what) + " on disk is malformed");
}

value_packer::value_packer(std::span<const std::byte> slot, std::size_t expected_bytes) {
    const std::byte *const end = slot.data() + slot.size(), *kept = slot.data();
    const auto skip_zeros = [end](const std::byte* at) {
        while (end - at >= 8 && load_little<std::uint64_t>(at) == 0) at += 8;
        while (at != end && *at == std::byte{0}) ++at;
        return at;
    };
    if (skip_zeros(kept) == end) return;
    bytes_.reserve(std::min<std::size_t>(slot.size(), 256) + expected_bytes);
    for (const std::byte* next = kept; kept != end;) {
        const std::byte* zeros = next;
        while (zeros != end && *zeros != std::byte{0}) ++zeros;
        next = skip_zeros(zeros);
        if (next != end && static_cast<std::size_t>(next - zeros) < least_zeros) continue;
        append_varint(bytes_, static_cast<std::uint64_t>(zeros - kept));
        bytes_ += text_of_bytes({kept, zeros});
        append_varint(bytes_, static_cast<std::uint64_t>(next - zeros));
        kept = next;
    }
}

std::span<std::byte> value_packer::add(std::size_t size_bytes) {
    if (size_bytes > max_allocation_bytes - std::min<std::size_t>(bytes_.size(), max_allocation_bytes))
        refuse_large_value();
    append_varint(bytes_, size_bytes);
    bytes_.resize(bytes_.size() + size_bytes);
    return std::as_writable_bytes(std::span(bytes_)).last(size_bytes);
}

unpacked::unpacked(const packed_view& value, std::uint32_t stride) : file_name_(value.file_name), slot_(stride) {
    const std::span<const std::byte> bytes = bytes_in(value.bytes);
    varint_reader numbers{bytes.data(), bytes.data() + bytes.size()};
    const auto take = [&] {
        const std::uint32_t count = numbers.size();
        if (!numbers.ok || count > static_cast<std::size_t>(numbers.end - numbers.at))
            refuse_packed(file_name_, "a value");
        return std::span(std::exchange(numbers.at, numbers.at + count), count);
    };
    for (std::span<std::byte> left = slot_.get(); !left.empty() && !bytes.empty();) {
        const std::span<const std::byte> kept = take();
        const std::uint64_t covered = kept.size() + std::uint64_t{numbers.size()};
        if (!numbers.ok || covered > left.size()) refuse_packed(file_name_, "a value");
        std::ranges::copy(kept, left.begin());
        left = left.subspan(static_cast<std::size_t>(covered));
    }
    while (numbers.at != numbers.end) add(take());
}

allocation_id unpacked::add(std::span<const std::byte> allocation) {
    (count_ < first_.size() ? first_[count_] : rest_.emplace_back()) = allocation;
    return allocation_id{first_packed_id + count_++};
}

std::span<const std::byte> unpacked::bytes(allocation_id id) const {
    if (id == allocation_id::root) return slot_.get();
    const std::uint32_t index = static_cast<std::uint32_t>(id) - first_packed_id;
    if (index >= count_) return {};
    return index < first_.size() ? first_[index] : rest_[index - first_.size()];
}

std::string pack_slot(const schema& types, type_id type, const std::byte* slot, const allocation_source& source) {
    std::vector<std::pair<allocation_id, type_id>> owned;
    pointer_list pointers;
    const auto renumber = [&] {
        for (const owning_pointer& pointer : pointers) {
            const allocation_id number{first_packed_id + static_cast<std::uint32_t>(owned.size())};
            owned.emplace_back(pointer.target(), pointer.owner);
            store_little(const_cast<std::byte*>(pointer.at), number);
        }
        pointers.clear();
    };
    slot_buffer root(types[type].stride);
    std::copy_n(slot, types[type].stride, root.get().data());
    list_pointers(types, type, root.get().data(), pointers);
    renumber();
    value_packer packed(root.get());
    for (std::size_t next = 0; next != owned.size(); ++next) {
        const std::span<const std::byte> contents = source.bytes(owned[next].first);
        const std::span<std::byte> copy = packed.add(contents.size());
        std::ranges::copy(contents, copy.begin());
        list_pointers_within(types, owned[next].second, copy, pointers);
        renumber();
    }
    return std::move(packed).finish();
}

void add_to_image(const schema& types, type_id type, const unpacked& value, std::byte* slot, image_edit& into) {
    std::copy_n(value.slot(), types[type].stride, slot);
    pointer_list pointers;
    list_pointers(types, type, slot, pointers);
    while (!pointers.empty()) {
        const owning_pointer pointer = pointers.back();
        pointers.pop_back();
        unique_bytes copy = copy_of(value.bytes(pointer.target()));
        list_pointers_within(types, pointer.owner, {bytes_of(copy.get()), copy->count}, pointers);
        store_little(const_cast<std::byte*>(pointer.at), into.add(std::move(copy)));
    }
}

}  // namespace tenure::detail
