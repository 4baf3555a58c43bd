// Native values to packed ones, and back.
#include "heap/unpacker.hpp"

#include <boost/container/small_vector.hpp>
#include <tenure/core/error.hpp>

#include "packed/packed_key.hpp"

namespace tenure::detail {
namespace {

/// Gives the texts of a native key in the order of their slots, whatever ids those have.
class texts_in_order final : public allocation_source, owned_visitor {
public:
    texts_in_order(const slot_type& type, const void* key) {
        value_span{type, const_cast<void*>(key), 1}.each_owned(*this);
    }

    [[nodiscard]] std::span<const std::byte> bytes(allocation_id /*id*/) const override {
        const block* text = texts_[next_++];
        return {bytes_of(text), text->count};
    }

private:
    void visit(block*& handle, const block_type& /*type*/) override { texts_.push_back(handle); }
    void visit_weak(block*& /*handle*/, const block_type& /*type*/) override {}

    std::vector<const block*> texts_;
    mutable std::size_t next_ = 0;
};

void read_slot(const unpacked& value, std::string_view file_name, slot_reader reader) {
    unpacker source(value, file_name);
    reader.read(reader.target, value.slot(), source);
    source.fill_pending();
}

}  // namespace

block* unpacker::claim(const std::byte* pointer, const block_type& type) {
    const auto id = load_little<allocation_id>(pointer);
    const std::uint32_t index = static_cast<std::uint32_t>(id) - first_packed_id, stride = type.element->stride;
    const std::span<const std::byte> slots = value_.bytes(id);
    bool is_wrong = index >= value_.count() || slots.empty() || slots.size() % stride != 0 ||
                    (type.role == block_role::single && slots.size() != stride);
    // With two owners, a few bytes could claim any amount of memory.
    if (constexpr std::uint32_t first_count = 64; index < first_count) {
        is_wrong = is_wrong || (claimed_first_ >> index & 1) != 0;
        claimed_first_ |= std::uint64_t{1} << index;
    } else if (!is_wrong) {
        claimed_rest_.resize(value_.count());
        is_wrong = claimed_rest_[index];
        claimed_rest_[index] = true;
    }
    if (is_wrong) refuse_packed(file_name_, "a value");
    block* made = start(copy_of(slots), type);
    made->id = id;
    return made;
}

void unpacker::refuse(const std::byte* /*slot*/, const char* problem) {
    throw error(errc::corrupt, file_name_, std::string("in a value on disk: ") + problem);
}

void unpack_value(const packed_view& value, std::uint32_t stride, slot_reader reader) {
    read_slot({value, stride}, value.file_name, reader);
}

void unpack_key(const packed_view& key, const key_format& format, slot_reader reader) {
    read_slot({key, format}, key.file_name, reader);
}

std::string pack_key(const key_format& format, const slot_type& type, const void* key) {
    slot_buffer slot(type.stride);
    encode_slots(type, key, 1, slot.get().data());
    return pack_key_slot(format, slot.get().data(), texts_in_order(type, key));
}

// Breadth first, as `pack_slot` goes, so that both give the same bytes.
std::string pack_value(const slot_type& type, void* value) {
    boost::container::small_vector<std::pair<block*, const block_type*>, 8> owned;
    std::uint64_t owned_bytes = 0;
    const auto number_children = [&](const value_span& values) {
        values.normalize();
        each_child(values, [&](block*& handle, const block_type& of) {
            if (handle->count == 0) return destroy_block(std::exchange(handle, nullptr), *of.memory);
            require_storable_size(of, handle->count, "");
            handle->id = allocation_id{first_packed_id + static_cast<std::uint32_t>(owned.size())};
            owned.emplace_back(handle, &of);
            owned_bytes += std::uint64_t{handle->count} * of.element->stride + 5;
        });
    };
    number_children({type, value, 1});
    for (std::size_t next = 0; next != owned.size(); ++next)
        number_children(elements_of(owned[next].first, *owned[next].second));

    slot_buffer slot(type.stride);
    encode_slots(type, value, 1, slot.get().data());
    value_packer packed(slot.get(),
                        static_cast<std::size_t>(std::min<std::uint64_t>(owned_bytes, max_allocation_bytes / 2)));
    for (const auto& [elements, of] : owned) {
        const std::span<std::byte> slots = packed.add(std::size_t{elements->count} * of->element->stride);
        encode_slots(*of->element, element_at(elements, *of->memory, 0), elements->count, slots.data());
    }
    return std::move(packed).finish();
}

}  // namespace tenure::detail
