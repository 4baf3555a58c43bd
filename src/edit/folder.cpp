#include "edit/folder.hpp"

namespace tenure::detail {

void folder::fold_next(editor& edits) {
    constexpr std::uint32_t most_candidates = 16, most_passed = 4096;
    const entry* longest = nullptr;
    for (std::uint32_t candidates = 0, passed = 0;
         candidates < most_candidates && (longest == nullptr || passed < std::min(most_passed, table_.id_limit()));
         ++passed) {
        hand_ = hand_ + 1 < table_.id_limit() ? hand_ + 1 : 0;
        const entry* known = table_.find_live(allocation_id{hand_});
        if (known == nullptr || table_.type_of(*known).part != disk_part::changes) continue;
        ++candidates;
        if (longest == nullptr || known->elements->count > longest->elements->count) longest = known;
    }
    const allocation_id id = longest->elements->id;
    const entry& leaves = table_[longest->parent];
    table_.locate(leaves, {&id, 1});
    table_editor(edits, leaves.parent).fold(longest->position);
}

}  // namespace tenure::detail
