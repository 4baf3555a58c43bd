#include "mirror/pairing.hpp"

#include <tenure/core/alignment.hpp>
#include <tenure/core/map_index.hpp>
#include <unordered_map>

#include "core/text_bytes.hpp"
#include "packed/disk_table.hpp"
#include "schema/layout.hpp"
#include "schema/slots.hpp"

namespace tenure::detail {
namespace {

std::uint64_t hash_of(std::span<const std::byte> bytes) noexcept { return hash_text(text_of_bytes(bytes), 0); }

/// A heap's allocations as a file would have them. The bytes last until the next call.
class encoding_source final : public allocation_source {
public:
    explicit encoding_source(const table& allocations) noexcept : table_(allocations) {}

    [[nodiscard]] std::span<const std::byte> bytes(allocation_id id) const override {
        if (table_.type_of(id).role == block_role::text)
            return {bytes_of(table_[id].elements), table_[id].elements->count};
        slots_.resize(table_.size_bytes(id));
        table_.read(id, 0, slots_);
        return slots_;
    }
    /// It leaves those bytes alone.
    [[nodiscard]] const segment& segment_of(allocation_id id) const noexcept {
        return *segment_in(table_[id].elements);
    }

private:
    const table& table_;
    mutable std::vector<std::byte> slots_;
};

/// One of the two states, with a digest of each allocation that depends on its values and on no owner's id.
class digested {
public:
    digested(const allocation_source& allocations, const schema& types, std::uint64_t trusted_ids)
        : source(allocations), types_(types) {
        known_.trust_below(trusted_ids);
    }

    /// Until this is called, an id is its own digest.
    void digest_all() {
        has_digests_ = true;
        std::vector<owning> order;
        bool has_shared = false;
        list_pointers(types_, types_.root(), source.bytes(allocation_id::root).data(), pointers_);
        for (std::size_t next = 0;; ++next) {
            for (const owning_pointer& pointer : pointers_) {
                has_shared = has_shared || types_[pointer.owner].kind == kind::shared;
                if (!std::exchange(known_[pointer.target()].is_met, true))
                    order.push_back({pointer.target(), pointer.owner});
            }
            if (next == order.size()) break;
            pointers_.clear();
            if (holds_owners(order[next].owner))
                list_pointers_within(types_, order[next].owner, source.bytes(order[next].id), pointers_);
        }
        // What an allocation owns comes after it, but for a shared target. Those get theirs in a first round, from
        // which they are left out.
        for (int round = has_shared ? 0 : 1; round < 2; ++round) {
            for (auto one = order.rbegin(); one != order.rend(); ++one) {
                const bool is_shared = types_[one->owner].kind == kind::shared;
                if (round == 1 && is_shared) continue;
                const auto digest = static_cast<std::uint32_t>(hash_of(neutral(one->owner, source.bytes(one->id))));
                known_[one->id].digest = digest;
            }
            counts_shared_ = true;
        }
    }

    /// The slots with each owning id replaced by the digest of its allocation. They last until the next call.
    [[nodiscard]] std::span<const std::byte> neutral(type_id owner, std::span<const std::byte> slots) {
        if (!has_digests_ || !holds_owners(owner)) return slots;
        neutral_.assign(slots.begin(), slots.end());
        pointers_.clear();
        list_pointers_within(types_, owner, slots, pointers_);
        for (const owning_pointer& pointer : pointers_) {
            const bool counts = counts_shared_ || types_[pointer.owner].kind != kind::shared;
            store_little(&neutral_[static_cast<std::size_t>(pointer.at - slots.data())],
                         counts ? known_[pointer.target()].digest : 1);
        }
        return neutral_;
    }

    [[nodiscard]] bool holds_owners(type_id owner) const {
        return std::ranges::any_of(types_[owner].members,
                                   [this](const member& part) { return types_.owns(part.type); });
    }
    [[nodiscard]] bool& is_paired(allocation_id id) { return known_[id].is_paired; }

    const allocation_source& source;

private:
    struct owning {
        allocation_id id;
        type_id owner;
    };
    struct facts {
        std::uint32_t digest = 0;
        bool is_met = false, is_paired = false;
    };

    const schema& types_;
    id_table<facts> known_;
    bool has_digests_ = false, counts_shared_ = false;
    pointer_list pointers_;
    std::vector<std::byte> neutral_;
};

/// Two sequences of neutral slots.
class neutral_pair final : public object_pair {
public:
    neutral_pair(std::span<const std::byte> old, std::span<const std::byte> fresh, std::size_t stride) noexcept
        : old_(old), fresh_(fresh), stride_(stride) {}

    bool equal(std::size_t old_index, std::size_t fresh_index) override {
        return std::ranges::equal(slot(side::old, old_index), slot(side::fresh, fresh_index));
    }
    std::uint64_t fingerprint_of(side list, std::size_t index) override { return hash_of(slot(list, index)); }
    sketch sketch_of(side list, std::size_t index) override { return sketch_bytes(slot(list, index).data(), stride_); }

private:
    [[nodiscard]] std::span<const std::byte> slot(side list, std::size_t index) const noexcept {
        return (list == side::old ? old_ : fresh_).subspan(index * stride_, stride_);
    }

    std::span<const std::byte> old_, fresh_;
    std::size_t stride_;
};

class pairer {
public:
    pairer(const table& allocations, const image& state, const schema& types)
        : types_(types),
          heap_(allocations),
          image_(state),
          segments_(state.segments),
          old_(heap_, types, allocations.trusted()),
          fresh_(image_, types, state.trusted()) {}

    std::vector<allocation_pair> pair_all(bool keeps_ids) && {
        if (!keeps_ids) {
            old_.digest_all();
            fresh_.digest_all();
        }
        pairs_.push_back({allocation_id::root, allocation_id::root});
        pair_slots(types_.root(), heap_.bytes(allocation_id::root).data(), image_.bytes(allocation_id::root).data());
        while (!pending_.empty()) {
            const auto [both, owner] = pending_.back();
            pending_.pop_back();
            pair_within(owner, heap_.bytes(both.in_heap), image_.bytes(both.in_image));
        }
        return std::move(pairs_);
    }

private:
    void pair_members(const descriptor& type, const std::byte* old, const std::byte* fresh) {
        for (const member& part : type.members) pair_slots(part.type, old + part.offset, fresh + part.offset);
    }

    void pair_slots(type_id id, const std::byte* old, const std::byte* fresh) {
        if (!types_.owns(id)) return;
        const descriptor& type = types_[id];
        switch (shape_of(type.kind)) {
            case shape::scalar: return;
            case shape::sequence: return pair_members(type, old, fresh);
            case shape::repeated:
                for (std::uint32_t at = 0; at < type.stride; at += element_stride(types_, type))
                    pair_members(type, old + at, fresh + at);
                return;
            case shape::tagged:
                if (const member* held = held_member(type, old); held != nullptr && *old == *fresh) {
                    pair_slots(held->type, old + held->offset, fresh + held->offset);
                }
                return;
            case shape::tiered:
            case shape::pointer:
                return pair_targets(pointer_type(types_, id), pointer_in(type, old), pointer_in(type, fresh));
        }
    }

    void pair_targets(type_id owner, const std::byte* old, const std::byte* fresh) {
        if (old == nullptr || fresh == nullptr) return;
        const allocation_pair both{load_little<allocation_id>(old), load_little<allocation_id>(fresh)};
        if (old_.is_paired(both.in_heap) || fresh_.is_paired(both.in_image)) return;
        const bool is_text = shape_of(types_[owner].kind) == shape::tiered;
        if (is_text && !std::ranges::equal(heap_.bytes(both.in_heap), image_.bytes(both.in_image))) return;
        if (owner == id_of(types_, inner_type::segment_pointer)) {
            const segment_ref* named = segments_.find(both.in_image);
            if (named == nullptr || !heap_.segment_of(both.in_heap).has_content_of(**named)) return;
        }
        old_.is_paired(both.in_heap) = fresh_.is_paired(both.in_image) = true;
        pairs_.push_back(both);
        if (old_.holds_owners(owner)) pending_.emplace_back(both, owner);
    }

    void pair_within(type_id owner, std::span<const std::byte> old, std::span<const std::byte> fresh) {
        const descriptor& type = types_[owner];
        const std::size_t stride = element_stride(types_, type);
        if (holds_one(type.kind)) return pair_members(type, old.data(), fresh.data());
        const auto old_neutral = old_.neutral(owner, old), fresh_neutral = fresh_.neutral(owner, fresh);
        const auto pair_elements = [&](std::size_t old_offset, std::size_t fresh_offset) {
            if (!is_map(type.kind) || old[old_offset] == live_entry)
                pair_members(type, &old[old_offset], &fresh[fresh_offset]);
        };
        std::size_t same = 0;
        for (; same < std::min(old.size(), fresh.size()); same += stride) {
            if (!std::ranges::equal(old_neutral.subspan(same, stride), fresh_neutral.subspan(same, stride))) break;
            pair_elements(same, same);
        }
        if (same == old.size() || same == fresh.size()) return;

        if (is_map(type.kind)) {
            const auto key_at = [&](std::span<const std::byte> entries, std::size_t offset) {
                return hash_of(entries.subspan(offset, type.members[1].offset));
            };
            std::unordered_map<std::uint64_t, std::size_t> old_offsets;
            for (std::size_t at = same; at < old.size(); at += stride) {
                if (old[at] == live_entry) old_offsets.emplace(key_at(old_neutral, at), at);
            }
            for (std::size_t at = same; at < fresh.size(); at += stride) {
                const auto found = old_offsets.find(key_at(fresh_neutral, at));
                if (found != old_offsets.end() && fresh[at] == live_entry) pair_elements(found->second, at);
            }
            return;
        }
        neutral_pair rest(old_neutral.subspan(same), fresh_neutral.subspan(same), stride);
        std::size_t next = same;
        for (const piece& one :
             align_objects(rest, (old.size() - same) / stride, (fresh.size() - same) / stride).pieces) {
            for (std::size_t at = 0; at < one.count; ++at, next += stride) {
                if (one.what != piece::of::fresh) pair_elements(same + (one.from + at) * stride, next);
            }
        }
    }

    const schema& types_;
    const encoding_source heap_;
    const image_source image_;
    const segment_table& segments_;
    digested old_, fresh_;
    std::vector<allocation_pair> pairs_;
    std::vector<std::pair<allocation_pair, type_id>> pending_;
};

}  // namespace

std::vector<allocation_pair> pair_allocations(const table& allocations, const image& state, const schema& types,
                                              bool keeps_ids) {
    return pairer(allocations, state, types).pair_all(keeps_ids);
}

}  // namespace tenure::detail
