#include "typed/load.hpp"

#include <fmt/format.h>

#include <tenure/core/error.hpp>

namespace tenure::detail {
namespace {

class image_loader final : public loader {
public:
    image_loader(heap& into, image& state) noexcept : heap_(into), state_(state) {}

    void load_from(const block_type& root) {
        take(allocation_id::root, root, allocation_id::none);
        while (!pending_.empty()) {
            const unfilled next = std::move(pending_.back());
            pending_.pop_back();
            current_ = next.elements->id;
            // The census counted it while it was empty.
            const std::uint32_t count = next.slots->count / next.type->element->stride;
            heap_.allocations().count_elements(heap_.allocations()[current_], count);
            push_in_order(pending_,
                          [&] { next.type->decode(next.elements, bytes_of(next.slots.get()), count, *this); });
        }
    }

    block* claim(allocation_id id, const block_type& type) override {
        if (id <= allocation_id::root) refuse("a pointer names no allocation that a value can own");
        if (type.role != block_role::shared) return take(id, type, current_);
        const entry* known = heap_.allocations().find_live(id);
        if (known != nullptr && &heap_.allocations().type_of(*known) != &type) {
            refuse("a shared pointer leads to an allocation of another type");
        }
        block* target = known != nullptr ? known->elements : take(id, type, allocation_id::none);
        ++heap_.allocations()[id].shares;
        add_reference(target);
        return target;
    }

    [[noreturn]] void refuse(const char* problem) override {
        throw error(errc::corrupt, heap_.name(),
                    fmt::format("in allocation {}, {}; `tenure check` tells more", static_cast<std::uint32_t>(current_),
                                problem));
    }

private:
    struct unfilled {
        block* elements;
        const block_type* type;
        unique_bytes slots;
    };

    block* take(allocation_id id, const block_type& type, allocation_id parent) {
        unique_bytes* found = state_.find(id);
        if (found == nullptr || !*found) refuse("a pointer leads to an allocation that is free or has another owner");
        const std::uint32_t stride = type.element->stride;
        const std::uint32_t count = stride == 1 ? (*found)->count : (*found)->count / stride;
        const bool holds_one = type.role == block_role::single || type.role == block_role::shared;
        if (count == 0 || count * stride != (*found)->count || (holds_one && count != 1)) {
            refuse("a pointer leads to an allocation of the wrong size");
        }
        return type.decode == nullptr ? adopt(id, type, parent, *found) : prepare(id, type, parent, *found);
    }

    // Its slots are its elements, so the image's block will do.
    block* adopt(allocation_id id, const block_type& type, allocation_id parent, unique_bytes& slots) {
        if (const std::uint32_t stride = type.element->stride; stride != 1) {
            slots->count /= stride;
            slots->capacity /= stride;
        }
        heap_.install(id, slots.get(), type, parent);
        return slots.release();
    }

    block* prepare(allocation_id id, const block_type& type, allocation_id parent, unique_bytes& slots) {
        const std::size_t count = slots->count / type.element->stride;
        make_room(pending_);
        // A map's size tends to hover, so some room spares it ever moving.
        block* elements = allocate_block(*type.memory, type.index != nullptr ? count + count / 16 : count);
        try {
            heap_.install(id, elements, type, parent);
        } catch (...) {
            destroy_block(elements, *type.memory);
            throw;
        }
        pending_.push_back({elements, &type, std::move(slots)});
        return elements;
    }

    heap& heap_;
    image& state_;
    std::vector<unfilled> pending_;
    allocation_id current_ = allocation_id::root;
};

}  // namespace

void load(heap& into, image& state, const block_type& root) {
    into.allocations().trust_below(state.trusted());
    image_loader(into, state).load_from(root);
}

}  // namespace tenure::detail
