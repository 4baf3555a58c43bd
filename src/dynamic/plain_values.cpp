#include "dynamic/plain_values.hpp"

#include <tenure/value.hpp>
#include <unordered_map>

#include "dynamic/disk_values.hpp"
#include "engine/engine.hpp"
#include "heap/decoder.hpp"

namespace tenure::detail {
namespace {

/// Copies a value by decoding its slots, so that copying needs no walk of its own.
class copier final : public decoder {
public:
    copier(const view& original, bool keeps_targets) noexcept
        : bytes_(original),
          source_(dynamic_access::type_of(original).types->file->values().allocations()),
          keeps_targets_(keeps_targets) {}

    block* claim(const std::byte* pointer, const block_type& type) override {
        const auto id = load_little<allocation_id>(pointer);
        if (type.part == disk_part::segment) return start(source_.segment_of(id));
        if (type.role != block_role::shared) return start(bytes_.copy(id), type);
        block*& target = targets_[id];
        if (target == nullptr) target = keeps_targets_ ? source_[id].elements : start(source_.encoded(id), type, id);
        add_reference(target);
        return target;
    }

    block* claim_weak(const std::byte* pointer, const block_type& type) override {
        const auto id = load_little<allocation_id>(pointer);
        const auto copied = targets_.find(id);
        block* target = keeps_targets_             ? source_[id].elements
                        : copied != targets_.end() ? copied->second
                                                   : promise(id, type);
        add_weak_reference(target);
        return target;
    }
    [[noreturn]] void refuse(const std::byte* /*slot*/, const char* /*problem*/) override {
        stop_program("use after free", "a value of a dynamic_file");
    }

private:
    const view_source bytes_;
    const table& source_;
    bool keeps_targets_;
    std::unordered_map<allocation_id, block*> targets_;
};

}  // namespace

plain_values::plain_values(const runtime_type& type, std::size_t count) : type_(type), count_(count) {
    const std::size_t size_bytes = type.slot->native.size_bytes;
    if (count * size_bytes > small_.size()) large_.resize(count * size_bytes);
    for (std::size_t at = 0; at < count; ++at) type.construct(get() + at * size_bytes);
}

plain_values& plain_values::fill(std::size_t tag) {
    if (type_.element != nullptr) {
        block* target = handle_in(get()) = allocate_block(type_.memory, 1);
        if (type_.kind == kind::shared) add_reference(target);
        type_.element->construct(element_at(target, type_.memory, target->count++));
    } else if (type_.compiled != nullptr) {
        const std::array<std::byte, stored<value>::stride> slot{static_cast<std::byte>(tag)};
        copier owning_nothing(dynamic_access::make_view(type_, get(), allocation_id::none), false);
        type_.decode(get(), slot.data(), owning_nothing);
    } else {
        get()[type_.tag_offset] = static_cast<std::byte>(tag);
        type_.held(get())->type->construct(get());
    }
    return *this;
}

void plain_values::copy_to(std::byte* zero, const runtime_type& type, const view& source) {
    const runtime_type& original = dynamic_access::type_of(source);
    std::vector<std::byte> slot(type.slot->stride);
    encode_slots(*original.slot, dynamic_access::value_of(source), 1, slot.data());
    copier copying(source, original.types == type.types);
    type.decode(zero, slot.data(), copying);
    copying.fill_pending();
}

}  // namespace tenure::detail
