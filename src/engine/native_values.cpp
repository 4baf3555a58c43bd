#include "engine/native_values.hpp"

#include <deque>
#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "heap/heap.hpp"
#include "packed/table_image.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {

namespace {

auto owner_of(block* root, const block_type& type) noexcept {
    const auto end = [memory = type.memory](block* owned) { destroy_block(owned, *memory); };
    return std::unique_ptr<block, decltype(end)>(root, end);
}

}  // namespace

image image_of(block* root, const block_type& type) {
    heap values("");
    values.plant(root, type);
    return values.encoded();
}

native_values::~native_values() {
    cycle_breaker cycles;
    for (const auto& [target, known] : targets_) cycles.take(target, *known.type);
    cycles.release_all();
}

void native_values::write_default(type_id record, std::byte* slot, image_edit& into) {
    const default_maker& maker = types_->defaults[index_of(record)].back();
    write(maker.make(), *maker.type, slot, into);
}

std::vector<image> native_values::rival_defaults(type_id record) const {
    const std::vector<default_maker>& structs = types_->defaults[index_of(record)];
    std::vector<image> values;
    if (structs.size() == 1) return values;
    for (const default_maker& maker : structs) values.push_back(image_of(maker.make(), *maker.type));
    return values;
}

void native_values::write_converted(std::size_t function, const std::byte* from, std::byte* to, image_edit& into) {
    const migration_step& step = *conversions_[function];
    const block_type& type = *step.from->type;
    source_ = &into;
    const auto old = owner_of(start(copy_of({from, type.element->stride}), type), type);
    fill_pending();
    write(step.run(old.get()), *step.to->type, to, into);
}

std::shared_ptr<program_values> native_values::lasting_copy() const {
    struct owner {
        owner(const described* program, std::span<const migration_step* const> given, std::string name)
            : types(program != nullptr ? std::optional(*program) : std::nullopt), file_name(std::move(name)) {
            for (const migration_step* step : given) conversions.push_back(&steps.emplace_back(*step));
            values.emplace(types ? &*types : nullptr, conversions, file_name);
        }
        std::optional<described> types;
        std::string file_name;
        std::deque<migration_step> steps;
        std::vector<const migration_step*> conversions;
        std::optional<native_values> values;
    };
    const auto made = std::make_shared<owner>(types_, conversions_, file_name_);
    return {made, &*made->values};
}

block* native_values::target_for(const std::byte* pointer, const block_type& type) {
    const auto id = load_little<allocation_id>(pointer);
    block*& target = decoded_[{id, &type}];
    if (target != nullptr) return target;
    auto made = owner_of(start(copy_of(source_->original(id)), type), type);
    targets_.emplace(made.get(), known_target{id, &type});
    add_reference(target = made.release());
    return target;
}

block* native_values::claim(const std::byte* pointer, const block_type& type) {
    if (type.part == disk_part::segment) return start(segment_at(source_->state(), pointer));
    if (type.role != block_role::shared)
        return start(copy_of(source_->original(load_little<allocation_id>(pointer))), type);
    block* target = target_for(pointer, type);
    add_reference(target);
    return target;
}

block* native_values::claim_weak(const std::byte* pointer, const block_type& type) {
    block* target = target_for(pointer, type);
    add_weak_reference(target);
    return target;
}

void native_values::refuse(const std::byte* /*slot*/, const char* problem) {
    throw error(errc::schema_mismatch, file_name_, formatted("in the argument of a conversion: {}", problem));
}

bool native_values::number(block*& handle, const block_type& type, image_edit& into) {
    if (type.role == block_role::shared) {
        if (shared_header(handle).keeper.load(std::memory_order_acquire) != nullptr) refuse_foreign(type, file_name_);
        const auto [known, is_new] = targets_.try_emplace(handle, known_target{allocation_id::none, &type});
        if (is_new) {
            add_reference(handle);
            known->second.id = into.reserve();
        }
        handle->id = known->second.id;
        return is_new;
    }
    if (handle->count == 0) {
        destroy_block(std::exchange(handle, nullptr), *type.memory);
        return false;
    }
    require_storable_size(type, handle->count, file_name_);
    handle->id = into.reserve();
    return true;
}

void native_values::write(block* root, const block_type& type, std::byte* slot, image_edit& into) {
    const auto owned = owner_of(root, type);
    const value_span value = elements_of(root, type);
    value.normalize();
    std::vector<std::pair<block*, const block_type*>> added;
    std::vector<std::pair<block**, const block_type*>> weak_handles;
    const auto add = [&](block*& handle, const block_type& of) {
        if (!number(handle, of, into)) return false;
        elements_of(handle, of).normalize();
        added.emplace_back(handle, &of);
        return true;
    };
    each_descendant(value, add, [&](block*& handle, const block_type& of) { weak_handles.emplace_back(&handle, &of); });
    for (const auto& [handle, of] : weak_handles) {
        const auto known = targets_.find(*handle);
        if (known != targets_.end()) (*handle)->id = known->second.id;
        if (known == targets_.end()) drop_weak_reference(std::exchange(*handle, nullptr), *of->memory);
    }
    encode_slots(value.type, value.first, 1, slot);
    for (const auto& [elements, of] : added) {
        if (of->part == disk_part::segment) {
            into.put_segment(elements->id, segment_in(elements));
            continue;
        }
        unique_bytes slots = zero_bytes(std::size_t{elements->count} * of->element->stride);
        encode_slots(*of->element, element_at(elements, *of->memory, 0), elements->count, bytes_of(slots.get()));
        into.replace(elements->id, std::move(slots));
    }
}

}  // namespace tenure::detail
