#include "schema/walks.hpp"

#include <unordered_map>

namespace tenure::detail {

void retain(const schema& types, pointer_list pointers, allocation_id parent, const allocation_source& source,
            allocation_sink& sink, sharing shares) {
    std::vector<allocation_id> parents(pointers.size(), parent);
    std::unordered_map<allocation_id, allocation_id> clones;
    while (!pointers.empty()) {
        const owning_pointer pointer = pointers.back();
        const allocation_id holder = parents.back();
        pointers.pop_back();
        parents.pop_back();

        const bool is_shared = types[pointer.owner].kind == kind::shared;
        allocation_id copy = allocation_id::none;
        if (is_shared) copy = shares == sharing::kept ? pointer.target() : clones[pointer.target()];
        if (copy == allocation_id::none) {
            unique_bytes contents = copy_of(source.bytes(pointer.target()));
            list_pointers_within(types, pointer.owner, {bytes_of(contents.get()), contents->count}, pointers);
            copy = sink.add(pointer.owner, std::move(contents), holder);
            parents.resize(pointers.size(), copy);
            if (is_shared) clones[pointer.target()] = copy;
        }
        if (is_shared) sink.share(copy);
        store_little(const_cast<std::byte*>(pointer.at), copy);
    }
}

void release(const schema& types, pointer_list pointers, allocation_owner& heap) {
    while (!pointers.empty()) {
        const owning_pointer pointer = pointers.back();
        pointers.pop_back();
        if (types[pointer.owner].kind == kind::shared && !heap.unshare(pointer.target())) continue;
        list_pointers_within(types, pointer.owner, heap.bytes(pointer.target()), pointers);
        heap.free(pointer.target());
    }
}

}  // namespace tenure::detail
