#include "survey/survey.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>

#include "schema/encoding.hpp"
#include "schema/keys.hpp"
#include "schema/layout.hpp"
#include "survey/paths.hpp"

namespace tenure::detail {
namespace {

bool all_zero(const std::byte* begin, const std::byte* end) {
    return std::all_of(begin, end, [](std::byte each) { return each == std::byte{0}; });
}

/// Numbers, and what is made of numbers alone. `decided` keeps a type that repeats from being judged again.
bool judge(const schema& types, type_id id, std::vector<bool>& accepts, std::vector<bool>& decided) {
    if (!decided[index_of(id)]) {
        const descriptor& type = types[id];
        const shape holding = shape_of(type.kind);
        const bool is_run = holding == shape::sequence ? !type.members.empty() : type.length != 0;
        accepts[index_of(id)] = is_number(type.kind) || type.kind == kind::character ||
                                (is_run && std::ranges::all_of(type.members, [&](const member& part) {
                                     return judge(types, part.type, accepts, decided);
                                 }));
        decided[index_of(id)] = true;
    }
    return accepts[index_of(id)];
}

bool is_canonical_magnitude(integer_tag sign, std::span<const std::byte> digits) {
    if (digits.back() == std::byte{0}) return false;
    if (digits.size() > sizeof(std::int64_t)) return true;
    const whole_number number{sign == integer_tag::negative, load_little<std::uint64_t>(digits.data())};
    return !number.fits(kind::signed_integer, sizeof(std::int64_t));
}

}  // namespace

survey::survey(const schema& types, const fault_handler& on_fault)
    : types_(types), on_fault_(on_fault), accepts_any_bytes_(types.size() + inner_type_count) {
    std::vector<bool> decided(accepts_any_bytes_.size());
    bool has_inner_types = false;
    for (std::uint32_t id = 0; id < types.size() + (has_inner_types ? inner_type_count : 0); ++id) {
        has_inner_types = has_inner_types || stays_on_disk(types[type_id{id}].kind);
        judge(types, type_id{id}, accepts_any_bytes_, decided);
    }
}

survey::survey(const schema& types, const image& state, const fault_handler& on_fault) : survey(types, on_fault) {
    source_ = &whole_.emplace(state);
    segments_ = &state.segments;
    arrivals_.trust_below(state.trusted());
    walk(types.root());
}

void survey::walk_value(type_id root, const allocation_source& source, std::uint32_t id_limit) {
    source_ = &source;
    arrivals_.trust_below(id_limit);
    for (std::uint32_t id = 0; id < id_limit; ++id) arrivals_[allocation_id{id}] = {};
    pending_.clear();
    reached_ = 1;
    walk(root);
}

void survey::walk(type_id root_type) {
    arrivals_[allocation_id::root] = {.owner = root_type, .owners = 1};
    current_ = allocation_id::root;
    const descriptor& root = types_[root_type];
    current_bytes_ = source_->bytes(allocation_id::root);
    if (current_bytes_.size() != root.stride) {
        report(root, current_bytes_.data(),
               "has " + std::to_string(current_bytes_.size()) + " bytes instead of " + std::to_string(root.stride));
        return;
    }
    for (pending_.push_back(allocation_id::root); !pending_.empty();) {
        const allocation_id id = pending_.back();
        pending_.pop_back();
        check_allocation(id);
    }
    for (const weak_slot& slot : weak_slots_) check_weak(slot);
}

void survey::check_weak(const weak_slot& slot) {
    if (!reaches(slot.target)) return;
    const descriptor& owner = types_[arrivals_[slot.target].owner];
    const type_id target = slot.where.type->members[0].type;
    if (slot.target != allocation_id::root && owner.kind == kind::shared && owner.members[0].type == target) return;
    on_fault_(*this, slot.where,
              "the weak<" + types_.name_of(target) + "> points at allocation " +
                  std::to_string(static_cast<std::uint32_t>(slot.target)) + ", which is something else");
}

bool survey::reaches(allocation_id id) const {
    const arrival* found = arrivals_.find(id);
    return found != nullptr && found->owners != 0;
}

void survey::report(const descriptor& type, const std::byte* slot, std::string_view cause) {
    const auto offset = static_cast<std::uint32_t>(slot - current_bytes_.data());
    const auto id = static_cast<type_id>(&type - &types_[types_.root()]);
    on_fault_(*this, {current_, offset, type.stride, &type}, "the " + types_.name_of(id) + ' ' + std::string(cause));
}

void survey::check_allocation(allocation_id id) {
    current_ = id;
    current_bytes_ = source_->bytes(id);
    const type_id owner = arrivals_[id].owner;
    const descriptor& type = types_[owner];
    pointers_.clear();
    if (id == allocation_id::root) {
        check_slot(owner, current_bytes_.data());
        list_pointers(types_, owner, current_bytes_.data(), pointers_);
    } else {
        if (is_map(type.kind)) {
            check_entries(type);
        } else if (const type_id element = type.members[0].type; !accepts_any_bytes_[index_of(element)]) {
            for (std::size_t offset = 0; offset < current_bytes_.size(); offset += types_[element].stride) {
                check_slot(element, &current_bytes_[offset]);
            }
        }
        list_pointers_within(types_, owner, current_bytes_, pointers_);
    }
    const auto waiting = static_cast<std::ptrdiff_t>(pending_.size());
    for (const owning_pointer& pointer : pointers_) follow(pointer);
    // So that faults come in the order of the data, and memory is read forwards.
    std::reverse(pending_.begin() + waiting, pending_.end());
}

void survey::check_entries(const descriptor& map) {
    const std::uint32_t stride = element_stride(types_, map);
    for (std::uint32_t offset = 0; offset < current_bytes_.size(); offset += stride) {
        const std::byte* entry = &current_bytes_[offset];
        if (*entry == live_entry) {
            for (const member& part : map.members) check_slot(part.type, entry + part.offset);
        } else if (!all_zero(entry, entry + stride)) {
            const char* const cause = *entry == std::byte{0} ? "has padding that is not zero" : "has a bad tag";
            on_fault_(*this, {current_, offset, stride, nullptr}, std::string("the map's entry ") + cause);
        }
    }
    for (const std::uint32_t offset : repeated_keys(types_, map, current_bytes_, *source_)) {
        on_fault_(*this, {current_, offset, stride, nullptr}, "the map has this key twice");
    }
}

void survey::check_slot(type_id id, const std::byte* slot) {
    if (accepts_any_bytes_[index_of(id)]) return;
    const descriptor& type = types_[id];
    switch (shape_of(type.kind)) {
        case shape::scalar:
            if (type.kind == kind::unit) return check_padding(type, slot, 0);
            if (*slot > std::byte{1}) report(type, slot, "has an impossible value");
            break;
        case shape::sequence:
            for (const member& part : type.members) check_slot(part.type, slot + part.offset);
            if (type.members.empty()) check_padding(type, slot, 0);
            break;
        case shape::repeated:
            for (std::size_t index = 0; index < type.length; ++index) {
                check_slot(type.members[0].type, slot + index * (type.stride / type.length));
            }
            if (type.length == 0) check_padding(type, slot, 0);
            break;
        case shape::tagged: check_tagged(type, slot); break;
        case shape::tiered: check_tiered(type, slot); break;
        case shape::pointer:
            if (const auto target = load_little<allocation_id>(slot);
                type.kind == kind::weak && target != allocation_id::none) {
                const auto offset = static_cast<std::uint32_t>(slot - current_bytes_.data());
                weak_slots_.push_back({{current_, offset, type.stride, &type}, target});
            }
            break;
    }
}

void survey::check_tagged(const descriptor& type, const std::byte* slot) {
    const member* held = held_member(type, slot);
    if (held == nullptr && *slot != std::byte{0}) return report(type, slot, "has a bad tag");
    if (held != nullptr) check_slot(held->type, slot + held->offset);
    check_padding(type, slot, tag_stride + (held == nullptr ? 0 : types_[held->type].stride));
}

void survey::check_tiered(const descriptor& type, const std::byte* slot) {
    const auto tag = static_cast<std::uint32_t>(*slot);
    if (pointer_in(type, slot) != nullptr) {
        check_padding(type, slot, tag_stride + pointer_stride);
    } else if (tag > (type.kind == kind::string ? max_inline_text : 0)) {
        report(type, slot, "has a bad tag");
    } else if (type.kind == kind::string) {
        check_padding(type, slot, tag_stride + tag);
    }
}

void survey::check_padding(const descriptor& type, const std::byte* slot, std::size_t used_bytes) {
    if (!all_zero(slot + used_bytes, slot + type.stride)) report(type, slot, "has padding that is not zero");
}

void survey::follow(const owning_pointer& pointer) {
    const descriptor& type = types_[pointer.owner];
    const bool is_leaf = shape_of(type.kind) == shape::tiered;
    const std::byte* slot = pointer.at - (is_leaf ? tag_stride : 0);
    const allocation_id id = pointer.target();
    const auto contents = source_->bytes(id);
    const auto refuse = [&](const std::string& which) {
        report(type, slot,
               "points at allocation " + std::to_string(static_cast<std::uint32_t>(id)) + ", which " + which);
    };

    if (contents.empty()) return refuse("does not exist");
    arrival& reached = arrivals_[id];
    if (id <= allocation_id::root ||
        (reached.owners != 0 && (type.kind != kind::shared || reached.owner != pointer.owner))) {
        return refuse("has another owner");
    }
    const bool is_segment = segments_ != nullptr && segments_->find(id) != nullptr;
    if (is_segment != (pointer.owner == id_of(types_, inner_type::segment_pointer)))
        return refuse(is_segment ? "names a segment" : "names no segment");
    if (!is_possible_size(types_, type, contents.size())) {
        return refuse("has the wrong size: " + std::to_string(contents.size()) + " bytes");
    }
    if (type.kind == kind::integer && !is_canonical_magnitude(static_cast<integer_tag>(*slot), contents)) {
        return refuse("has more digits than the number needs");
    }
    if (reached.owners++ != 0) return;
    ++reached_;
    reached = {pointer.owner, current_, static_cast<std::uint32_t>(slot - current_bytes_.data()), 1};
    if (!is_leaf) pending_.push_back(id);
    if (pointer.declared != pointer.owner)
        disk_slots_.push_back({current_, reached.offset_bytes, pointer_stride, &types_[pointer.declared]});
}

std::string survey::steps_to(const spot& where) const {
    constexpr std::size_t longest_key_bytes = 1000;
    const type_id owner = arrivals_.find(where.allocation)->owner;
    const bool is_root = where.allocation == allocation_id::root;
    if (index_of(owner) >= types_.size()) return "";
    const auto bytes = source_->bytes(where.allocation);
    const std::size_t stride = is_root ? types_[owner].stride : element_stride(types_, types_[owner]);
    if (bytes.size() < stride || (is_root && bytes.size() != stride)) return "";
    const std::size_t index = where.offset_bytes / stride;
    return steps_within(types_, *source_, {owner, is_root, index, &bytes[index * stride]}, where.offset_bytes % stride,
                        where.size_bytes, longest_key_bytes);
}

std::string survey::path_of(const spot& where) const {
    std::string path = steps_to(where);
    const arrival* link = arrivals_.find(where.allocation);
    for (std::size_t links = 1; link->parent != allocation_id::none; link = arrivals_.find(link->parent)) {
        if (++links > longest_path) return "/..." + path;
        path.insert(0, steps_to({link->parent, link->offset_bytes, types_[link->owner].stride, nullptr}));
    }
    return path;
}

std::vector<allocation_id> zero_expired(const survey& walk, image& state) {
    std::vector<allocation_id> changed;
    for (const auto& [where, target] : walk.weak_slots()) {
        if (walk.reaches(target)) continue;
        store_little(bytes_of(state[where.allocation].get()) + where.offset_bytes, allocation_id::none);
        if (changed.empty() || changed.back() != where.allocation) changed.push_back(where.allocation);
    }
    return changed;
}

survey::fault_handler refusing_faults(const std::string& file_name) {
    return [file_name](const survey& walk, const survey::spot& where, std::string_view cause) {
        throw error(errc::corrupt, file_name, "at \"" + walk.path_of(where) + "\": " + std::string(cause));
    };
}

std::vector<allocation_id> ids_in(const image& state) {
    std::vector<allocation_id> ids;
    for_each_allocation(state, [&](allocation_id id, std::uint32_t /*size_bytes*/) { ids.push_back(id); });
    return ids;
}

bool is_empty(const image& state) {
    bool empty = true;
    state.for_each([&](allocation_id /*id*/, const unique_bytes& contents) { empty = empty && !contents; });
    return empty;
}

schema schema_in(const image& state, std::string_view file_name) {
    const auto bytes = image_source(state).bytes(allocation_id::schema);
    if (!bytes.empty()) return decode_schema(bytes, file_name);
    if (!is_empty(state)) throw error(errc::corrupt, file_name, "the schema is missing");
    throw error(errc::not_a_tenure_file, file_name, "it is empty: nothing was ever committed to it");
}

}  // namespace tenure::detail
