
#include <boost/core/demangle.hpp>
#include <tenure/core/error.hpp>
#include <tenure/document/walk.hpp>

#include "core/formatted.hpp"
#include "core/scratch_list.hpp"

namespace tenure::detail {
namespace {

constexpr int max_nested_proxies = 100;

std::uintptr_t key_for(const void* address) noexcept { return reinterpret_cast<std::uintptr_t>(address); }

template <class Identity>
Identity* find_in(identity_list<Identity>& list, const void* address) {
    if (!list.index) {
        map<std::uintptr_t, Identity*> index;
        index.reserve(list.all.size() - list.unused.size());
        for (Identity& one : list.all) {
            if (one.address != nullptr) index.insert_or_assign(key_for(one.address), &one);
        }
        list.index = std::move(index);
    }
    const auto found = list.index->find(key_for(address));
    return found == list.index->end() ? nullptr : found->second;
}

/// Null also for one whose object has ended, or that has no link and was not seen by the walk of this number.
shared_identity* find_current(identity_list<shared_identity>& list, const void* address, std::uint32_t walk_number) {
    shared_identity* found = find_in(list, address);
    if (found == nullptr || found->object.expired()) return nullptr;
    return found->links != 0 || found->seen == walk_number ? found : nullptr;
}

template <class Identity>
Identity& add_to(identity_list<Identity>& list) {
    if (list.unused.empty()) return list.all.emplace_back();
    Identity& reused = *list.unused.back();
    list.unused.pop_back();
    return reused;
}

/// Forgets the objects that this walk did not see.
template <class Identity>
void sweep(identity_list<Identity>& list, std::uint32_t walk_number) {
    list.unused.clear();
    for (Identity& one : list.all) {
        if (one.seen == walk_number && one.links != 0) continue;
        const std::uint32_t links = one.links;
        one = Identity{};
        one.links = links;
        if (links == 0) list.unused.push_back(&one);
    }
}

}  // namespace

document_walk::document_walk(identities& known, purpose aim, const place& file)
    : walk(file),
      known_(known),
      aim_(aim),
      number_(++known.walks),
      keeps_loose_(known.unique.all.size() != known.unique.unused.size()) {
    is_exact = aim == purpose::compare;
    if (aim != purpose::restore) return;
    for (const shared_identity& one : known.shared.all) {
        if (auto object = one.object.lock()) alive_.push_back(std::move(object));
    }
}

document_walk::~document_walk() {
    known_.unique.index.reset();
    known_.shared.index.reset();
    destroy_loose();
    if (!has_succeeded_ && aim_ != purpose::restore) {
        for (shared_identity* one : added_) one->address = nullptr;
        for (const born_twin& one : born_) one.clear(one.twin);
    }
    for (const born_twin& one : born_) drop_reference(one.twin, *one.type->memory);
}

// A shared object waits until the walk that reached it is over, so that its twin has an owner in the file by then.
// A wanted object waits longer still, for all that is in place to let go of the objects that it no longer has.
bool document_walk::run(const std::function<void()>& work) {
    finish(work);
    while (!differs && !(reached_.empty() && wanted_.empty())) {
        if (reached_.empty()) {
            const job next = wanted_.back();
            wanted_.pop_back();
            finish([&] { next.run(*this, next); });
            continue;
        }
        const auto next = reached_.back();
        reached_.pop_back();
        if (const std::shared_ptr<void> object = next.first->object.lock()) {
            finish([&] { next.second(*this, object.get(), next.first->twin); });
        }
    }
    for (const auto& [earlier, type] : rivals_) {
        if (earlier->seen == number_) refuse_two_types(*earlier->type, *type);
    }
    for (const job& check : std::exchange(last_, {})) check.run(*this, check);
    return !differs;
}

std::vector<const block*> document_walk::unreached_twins() const {
    std::vector<const block*> twins;
    for (const shared_identity& one : known_.shared.all) {
        if (one.address != nullptr && one.links != 0 && one.seen != number_) twins.push_back(one.twin);
    }
    return twins;
}

void document_walk::succeed() {
    has_succeeded_ = true;
    apply_relinks();
    sweep(known_.unique, number_);
    sweep(known_.shared, number_);
    known_.unique.index.reset();
    known_.shared.index.reset();
}

document_walk::in_proxy::in_proxy(walk& state) : walk_(of(state)) {
    if (walk_.proxies_ == max_nested_proxies) {
        throw error(errc::limit, "",
                    formatted("stored_as types lie more than {} deep in each other; make the type a record",
                              max_nested_proxies));
    }
    ++walk_.proxies_;
}

void document_walk::refuse_subclass(const std::type_info& found, const std::type_info& base) const {
    refuse(formatted("a pointer to {1} leads to a {0}; list it in TENURE_SUBCLASSES({1}, ...)",
                     boost::core::demangle(found.name()), boost::core::demangle(base.name())));
}

void document_walk::refuse_two_types(const block_type& one, const block_type& other) const {
    refuse(formatted("one object is shared as {} and as {}; give all of its pointers one type", one.name(one),
                     other.name(other)));
}

bool document_walk::knows(const void* address) { return find_in(known_.unique, address) != nullptr; }

void document_walk::attach(const link& own, const void* address) {
    if (aim_ == purpose::copy) return;
    own.point_at(find_in(known_.unique, address));
    adopt(own, address);
}

void document_walk::adopt(const link& own, const void* address) {
    if (own.get() == nullptr) own.point_at(&add_to(known_.unique));
    own.get()->address = address;
    own.get()->seen = number_;
}

void document_walk::apply_relinks() {
    for (const auto& [own, address] : std::exchange(relinks_, {})) attach(*own, address);
}

bool document_walk::is_equal_by_value(const std::function<bool()>& compare) {
    is_exact = true;
    finish([&] { differs = !compare() || differs; });
    is_exact = false;
    if (differs) relinks_.clear();
    apply_relinks();
    return !std::exchange(differs, false);
}

void document_walk::gather_loose(const std::function<void()>& work) {
    auto next = static_cast<std::uint32_t>(loose_.size());
    loose_parent_ = no_parent;
    finish(work);
    for (; next < loose_.size(); ++next) {
        loose_parent_ = next;
        finish([&] { loose_[next].type->loosen_parts(loose_[next].pointer, *this); });
    }
}

void document_walk::add_loose(const void* address, void* pointer, void* room, const loose_type& type) {
    try {
        make_room(loose_);
        loose_at_.insert_or_assign(key_for(address), static_cast<std::uint32_t>(loose_.size()));
    } catch (...) {
        type.destroy(room);
        throw;
    }
    loose_.push_back({room, &type, pointer, loose_parent_});
    type.move(room, pointer);
}

void document_walk::take_loose(const void* address, void* pointer, const loose_type& type) {
    const auto found = loose_at_.find(key_for(address));
    if (found == loose_at_.end()) return;
    loose_object& one = loose_[found->second];
    if (one.type == &type && !std::exchange(one.is_taken, true)) type.move(pointer, one.pointer);
}

bool document_walk::want(const job& later) {
    if (proxies_ == 0) wanted_.push_back(later);
    return proxies_ == 0;
}

// A destructor finds its object with the parts that it had, except for those that the model still needs.
void document_walk::destroy_loose() noexcept {
    for (const loose_object& one : loose_) {
        if (!one.is_taken && one.parent != no_parent && !loose_[one.parent].is_taken)
            one.type->move(one.origin, one.pointer);
    }
    for (const loose_object& one : loose_) one.type->destroy(one.pointer);
}

void document_walk::reach(shared_identity& found, shared_visit visit) {
    if (found.seen == number_) return;
    reached_.emplace_back(&found, visit);
    found.seen = number_;
}

bool document_walk::confirm_shared(const link& own, const void* address, shared_visit visit) {
    if (own.address() != address) return false;
    auto& found = static_cast<shared_identity&>(*own.get());
    if (found.object.expired()) return false;
    reach(found, visit);
    return true;
}

block* document_walk::find_shared(const void* address, const block_type& type, shared_visit visit) {
    shared_identity* found = find_current(known_.shared, address, number_);
    if (found == nullptr) return nullptr;
    if (found->type != &type) {
        if (found->seen == number_) refuse_two_types(*found->type, type);
        rivals_.emplace_back(found, &type);
        return nullptr;
    }
    reach(*found, visit);
    return found->twin;
}

void document_walk::add_shared(const link& own, const shared_object& native, block* twin, const block_type& type) {
    auto& added = own.get() != nullptr ? static_cast<shared_identity&>(*own.get()) : add_to(known_.shared);
    added_.push_back(&added);
    if (aim_ != purpose::copy) own.point_at(&added);
    added.address = native.address;
    added.seen = number_;
    added.object = native.object;
    added.kept = native.is_kept ? native.object : nullptr;
    added.twin = twin;
    added.type = &type;
    if (known_.shared.index) known_.shared.index->insert_or_assign(key_for(native.address), &added);
}

block* document_walk::twin_of_object(const void* address, const block_type& type) {
    const shared_identity* found = find_current(known_.shared, address, number_);
    if (found == nullptr) return nullptr;
    if (found->type != &type) refuse_two_types(*found->type, type);
    return found->twin;
}

bool document_walk::passes_as_stranger(const void* address, const block_type& type) {
    if (twin_of_object(address, type) != nullptr) return false;
    strangers_.emplace_back(address, &type);
    return true;
}

bool document_walk::has_misjudged_stranger() {
    const auto has_twin = [this](const auto& one) { return twin_of_object(one.first, *one.second) != nullptr; };
    if (std::ranges::none_of(std::exchange(strangers_, {}), has_twin)) return false;
    number_ = ++known_.walks;
    return true;
}

void document_walk::promise_twin(const void* address, block* twin, const block_type& type) {
    promised_.try_emplace(key_for(address), promise{twin, &type});
}

block* document_walk::promised_twin(const void* address, const block_type& type) const {
    const auto found = promised_.find(key_for(address));
    if (found == promised_.end()) return nullptr;
    if (found->second.type != &type) refuse_two_types(*found->second.type, type);
    return found->second.twin;
}

void document_walk::note_born(block* twin, const block_type& type, void (*clear)(block*)) {
    born_.push_back({twin, &type, clear});
    add_reference(twin);
}

}  // namespace tenure::detail
