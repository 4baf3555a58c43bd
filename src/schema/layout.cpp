#include "schema/layout.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <tenure/core/error.hpp>

#include "memory/segment.hpp"

namespace tenure::detail {
namespace {

std::string about(const descriptor& type) {
    if (type.name.empty()) return "a type of kind " + std::string(to_string(type.kind)) + ' ';
    return "the type " + type.name.substr(0, 100) + ' ';
}

class layout {
public:
    explicit layout(std::vector<descriptor>& types) : types_(types), heights_(types.size(), 0) {}

    /// Lays out a type that lies `depth` levels inside a slot, and returns how many levels it has itself.
    std::uint32_t place(std::size_t index, std::uint32_t depth) {
        descriptor& type = types_[index];
        if (heights_[index] == unfinished) refuse_type(type, "contains itself; put a box or a container in between");
        if (depth + std::max(heights_[index], 1U) > max_slot_depth) {
            refuse_past_limit(type, max_slot_depth, "levels of nesting within one slot");
        }
        if (heights_[index] != 0) return heights_[index];

        heights_[index] = unfinished;
        std::uint32_t height = 0;
        if (shape_of(type.kind) != shape::pointer) {
            for (const member& part : type.members) height = std::max(height, place(index_of(part.type), depth + 1));
        }
        const std::uint64_t stride = std::max<std::uint64_t>(measure(type), 1);
        if (stride > max_stride) refuse_past_limit(type, max_stride, "bytes in one slot");
        if (type.stride != 0 && type.stride != stride) {
            refuse_type(type, "claims a stride of " + std::to_string(type.stride) + ", but its layout takes " +
                                  std::to_string(stride));
        }
        type.stride = static_cast<std::uint32_t>(stride);
        return heights_[index] = height + 1;
    }

    std::uint64_t put_end_to_end(descriptor& type, std::uint64_t offset) const {
        for (member& part : type.members) {
            part.offset = static_cast<std::uint32_t>(offset);
            offset += stride_of(part);
        }
        return offset;
    }

private:
    static constexpr std::uint32_t unfinished = UINT32_MAX;

    [[nodiscard]] std::uint64_t stride_of(const member& part) const { return types_[index_of(part.type)].stride; }

    std::uint64_t measure(descriptor& type) const {
        switch (shape_of(type.kind)) {
            case shape::scalar: return is_number(type.kind) ? type.stride : 1;
            case shape::sequence: return put_end_to_end(type, 0);
            case shape::repeated: return stride_of(type.members[0]) * type.length;
            case shape::tiered: return type.kind == kind::string ? string_stride : integer_stride;
            case shape::pointer: return pointer_stride;
            case shape::tagged: break;
        }
        std::uint64_t widest = 0;
        for (member& part : type.members) {
            part.offset = tag_stride;
            widest = std::max(widest, stride_of(part));
        }
        return tag_stride + widest;
    }

    std::vector<descriptor>& types_;
    std::vector<std::uint32_t> heights_;
};

}  // namespace

bool is_possible_size(const schema& types, const descriptor& owner, std::size_t size_bytes) {
    const std::uint32_t stride = element_stride(types, owner);
    if (owner.kind == kind::string) return size_bytes > max_inline_text;
    if (owner.kind == kind::integer) return size_bytes >= sizeof(std::int64_t);
    return holds_one(owner.kind) ? size_bytes == stride : size_bytes != 0 && size_bytes % stride == 0;
}

void lay_out(std::vector<descriptor>& types) {
    layout slots(types);
    for (std::size_t index = 0; index < types.size(); ++index) slots.place(index, 0);
    // An entry may contain its own map, so entries come after all slots.
    for (descriptor& type : types) {
        if (is_map(type.kind)) slots.put_end_to_end(type, tag_stride);
    }
}

std::vector<descriptor> with_inner_types(std::vector<descriptor> types) {
    if (std::ranges::none_of(types, stays_on_disk, &descriptor::kind)) return types;
    enum : std::uint32_t { table = 1, leaves, leaf, segment_pointer, changes, place, byte, count, size, text, flag };
    const auto of = [](std::initializer_list<std::uint32_t> numbers) {
        std::vector<member> members;
        members.reserve(numbers.size());
        for (const std::uint32_t number : numbers) members.push_back({"", type_id{number}});
        return members;
    };
    std::vector<descriptor> inner{
        {kind::box, "disk_map", 0, of({table})},
        {kind::tuple, "disk_map", 0, of({size, leaves})},
        {kind::sorted_map, "list of leaves", 0, of({text, leaf})},
        {kind::tuple, "leaf", 0, of({segment_pointer, changes, count, flag})},
        {kind::box, "segment", 0, of({place})},
        {kind::vector, "list of changes", 0, of({byte})},
        {kind::array, "", 0, of({byte}), segment_place::stride},
        {kind::unsigned_integer, "", 1},
        {kind::unsigned_integer, "", 4},
        {kind::unsigned_integer, "", 8},
        {kind::string},
        {kind::boolean},
    };
    lay_out(inner);
    for (descriptor& type : inner) {
        for (member& part : type.members) part.type = static_cast<type_id>(index_of(part.type) + types.size());
    }
    types.insert(types.end(), inner.begin(), inner.end());
    return types;
}

void refuse_type(const descriptor& type, std::string_view cause) {
    throw std::invalid_argument(about(type).append(cause));
}

void refuse_past_limit(const descriptor& type, std::uint32_t limit, std::string_view unit) {
    throw error(errc::limit, "", (about(type) + "is past the limit of " + std::to_string(limit) + ' ').append(unit));
}

}  // namespace tenure::detail
