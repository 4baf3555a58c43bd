// Finding the shared targets that only dead cycles own.
#include "heap/heap.hpp"

namespace tenure::detail {

void heap::collect() {
    require_open();
    scope collecting(*this);
    if (table_.any_type([](const block_type& type) { return type.role == block_role::shared; })) {
        std::vector<allocation_id> targets;
        table_.for_each([&](allocation_id id, entry& known) {
            known.reached = false;
            if (known.live && known.shared) targets.push_back(id);
        });
        const auto reach = [this](const block* child, const block_type& type) {
            if (type.role != block_role::shared) return true;
            entry& target = table_[child->id];
            const bool first = !target.reached;
            target.reached = true;
            return first;
        };
        const entry& root = table_[allocation_id::root];
        each_descendant(elements_of(root.elements, table_.type_of(root)), reach);
        custody_.each_live([&](cell& value) { each_descendant({value.type(), value.values(), value.count()}, reach); });
        for (const allocation_id id : targets) {
            if (!table_[id].reached) ledger_.sweep(id);
        }
    }
    collecting.commit();
}

}  // namespace tenure::detail
