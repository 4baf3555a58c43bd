#include "schema/canonical.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/text_bytes.hpp"
#include "schema/encoding.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

using indexes = std::vector<std::size_t>;

/// Hopcroft's refinement: types start out together if they look alike, and part when their members do.
class partition {
public:
    explicit partition(const std::vector<descriptor>& types) : uses_(types.size()), class_of_(types.size()) {
        std::map<std::string, std::size_t> looks;
        for (std::size_t index = 0; index < types.size(); ++index) {
            descriptor alone = types[index];
            for (std::size_t position = 0; position < alone.members.size(); ++position) {
                uses_[index_of(std::exchange(alone.members[position].type, {}))].push_back({index, position});
            }
            std::vector<std::byte> look;
            encode_descriptor(alone, look);
            const auto [found, is_new] = looks.try_emplace(std::string(text_of_bytes(look)), classes_.size());
            if (is_new) {
                waiting_.insert(classes_.size());
                classes_.emplace_back();
            }
            classes_[class_of_[index] = found->second].insert(index);
        }
        while (!waiting_.empty()) refine_by(waiting_.extract(waiting_.begin()).value());
    }

    [[nodiscard]] std::size_t size() const { return classes_.size(); }
    [[nodiscard]] std::size_t class_of(std::size_t type) const { return class_of_[type]; }
    [[nodiscard]] const std::set<std::size_t>& types_in(std::size_t group) const { return classes_[group]; }

private:
    struct use {
        std::size_t user;
        std::size_t position;
    };

    void refine_by(std::size_t splitter) {
        std::map<std::size_t, indexes> positions_by_user;
        for (const std::size_t type : classes_[splitter]) {
            for (const auto [user, position] : uses_[type]) positions_by_user[user].push_back(position);
        }
        std::map<std::pair<std::size_t, indexes>, indexes> alike;
        for (auto& [user, positions] : positions_by_user) {
            std::sort(positions.begin(), positions.end());
            alike[{class_of_[user], std::move(positions)}].push_back(user);
        }
        for (const auto& [look, users] : alike) split_off(look.first, users);
    }

    void split_off(std::size_t from, const indexes& leaving) {
        if (leaving.size() == classes_[from].size()) return;
        const std::size_t fresh = classes_.size();
        classes_.emplace_back(leaving.begin(), leaving.end());
        for (const std::size_t type : leaving) {
            classes_[from].erase(type);
            class_of_[type] = fresh;
        }
        waiting_.insert(waiting_.contains(from) || leaving.size() <= classes_[from].size() ? fresh : from);
    }

    std::vector<std::vector<use>> uses_;
    indexes class_of_;
    std::vector<std::set<std::size_t>> classes_;
    std::set<std::size_t> waiting_;
};

template <class Declaration>
void add_missing(std::vector<Declaration>& known, const std::vector<Declaration>& more) {
    for (const Declaration& one : more) {
        if (std::find(known.begin(), known.end(), one) == known.end()) known.push_back(one);
    }
}

/// One descriptor for these equal types, with what any of them declares about older files.
descriptor merge(const std::vector<descriptor>& types, const std::set<std::size_t>& equal) {
    descriptor merged = types[*equal.begin()];
    for (const std::size_t index : equal) {
        add_missing(merged.dropped_fields, types[index].dropped_fields);
        add_missing(merged.earlier_renames, types[index].earlier_renames);
        add_missing(merged.former_names, types[index].former_names);
        for (std::size_t position = 0; position < merged.members.size(); ++position) {
            add_missing(merged.members[position].former_names, types[index].members[position].former_names);
        }
    }
    return merged;
}

}  // namespace

std::vector<type_id> make_canonical(std::vector<descriptor>& types) {
    const partition classes(types);
    constexpr type_id unnumbered{UINT32_MAX};
    std::vector<type_id> id_of_class(classes.size(), unnumbered);
    indexes order;
    const auto new_id = [&](std::size_t type) {
        type_id& id = id_of_class[classes.class_of(type)];
        if (id == unnumbered) {
            id = static_cast<type_id>(order.size());
            order.push_back(classes.class_of(type));
        }
        return id;
    };

    std::vector<descriptor> canonical;
    new_id(0);
    while (canonical.size() < order.size()) {
        canonical.push_back(merge(types, classes.types_in(order[canonical.size()])));
        for (member& part : canonical.back().members) part.type = new_id(index_of(part.type));
    }
    std::vector<type_id> renumbered(types.size());
    for (std::size_t index = 0; index < types.size(); ++index) renumbered[index] = new_id(index);
    types = std::move(canonical);
    return renumbered;
}

}  // namespace tenure::detail
