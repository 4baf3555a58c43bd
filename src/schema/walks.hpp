#pragma once

#include "schema/ownership.hpp"
#include "schema/slots.hpp"

/// What happens to everything under a slot when the slot is copied or ends. No walk recurses.
namespace tenure::detail {

/// Shows `enter` each of these pointers and, where it returns true, each one in that pointer's allocation.
template <class Enter>
void visit_owned(const schema& types, pointer_list pointers, const allocation_source& source, Enter&& enter) {
    while (!pointers.empty()) {
        const owning_pointer pointer = pointers.back();
        pointers.pop_back();
        if (enter(pointer)) list_pointers_within(types, pointer.owner, source.bytes(pointer.target()), pointers);
    }
}

/// Where the allocations under a copy go.
class allocation_sink {
public:
    /// Keeps the block where it is, and returns its id. The walk then replaces the ids in it.
    virtual allocation_id add(type_id owner, unique_bytes contents, allocation_id parent) = 0;
    /// A shared target of the sink gains an owner.
    virtual void share(allocation_id target) = 0;

protected:
    ~allocation_sink() = default;
};

/// Whether a copy points at the original's shared targets, or at one copy of each.
enum class sharing { kept, cloned };

/// Makes a copied slot an owner in its own right. `pointers` lie in the copy, which is writable and belongs to
/// `parent`, and still hold ids of `source`.
void retain(const schema& types, pointer_list pointers, allocation_id parent, const allocation_source& source,
            allocation_sink& sink, sharing shares);

/// What the allocations under an ended slot are taken from.
class allocation_owner : public allocation_source {
public:
    /// Its bytes must stay readable until the walk is over.
    virtual void free(allocation_id id) = 0;
    /// A shared target loses an owner. Returns whether that was its last.
    virtual bool unshare(allocation_id target) = 0;

protected:
    ~allocation_owner() = default;
};

/// Frees what these pointers own.
void release(const schema& types, pointer_list pointers, allocation_owner& heap);

}  // namespace tenure::detail
