#include "survey/mender.hpp"

#include <unordered_set>

#include "schema/layout.hpp"
#include "survey/disk_survey.hpp"

namespace tenure::detail {
namespace {

constexpr int most_trimming_rounds = 16;

class mender {
public:
    mender(const schema& types, remains& left, salvage_report& report) : types_(types), left_(left), report_(report) {}

    void run() {
        fit_root();
        // Each round can uncover containers below those that it trimmed. Past the last, they are reset instead.
        for (int round = 0; round < most_trimming_rounds && trim_containers(); ++round) {
        }
        // Before the faults, since zeros that stand in for lost bytes could make half a value look whole.
        if (!left_.unknown.empty()) {
            const survey::fault_handler later = [](auto&&...) {};
            const survey walk(types_, left_.state, later);
            for (const remains::range& lost : left_.unknown) condemn_around(walk, lost);
            zero_condemned();
        }
        const survey::fault_handler on_fault = [this](const survey& walk, const survey::spot& where,
                                                      std::string_view cause) {
            condemn(walk, where, std::string(cause));
        };
        std::optional<survey> walk;
        do {
            walk.emplace(types_, left_.state, on_fault);
        } while (zero_condemned());
        if (!walk->disk_slots().empty()) {
            image_edit mended(left_.state, false);
            survey_segments(
                types_, left_.state, *walk, [this](finding lost) { report_.reset.push_back(std::move(lost)); },
                &mended);
            walk.emplace(types_, left_.state, on_fault);
        }
        reset_unsure_weak_slots(*walk);
        finish(*walk);
    }

private:
    [[nodiscard]] const descriptor& owner_of(const survey& walk, allocation_id id) const {
        return types_[walk.arrivals().find(id)->owner];
    }

    /// The slot that points at an allocation; for the root, its own.
    [[nodiscard]] survey::spot owner_spot(const survey& walk, allocation_id id) const {
        const survey::arrival& reached = *walk.arrivals().find(id);
        const descriptor& owner = types_[reached.owner];
        return {id == allocation_id::root ? id : reached.parent, reached.offset_bytes, owner.stride, &owner};
    }

    [[nodiscard]] bool is_unsized(allocation_id id) const { return std::ranges::binary_search(left_.unsized, id); }

    void fit_root() {
        unique_bytes& root = left_.state[allocation_id::root];
        const std::uint32_t stride = types_[types_.root()].stride;
        if (root && root->count == stride) return;
        unique_bytes fitted = zero_bytes(stride);
        if (root && root->count < stride && is_unsized(allocation_id::root)) {
            std::copy_n(bytes_of(root.get()), root->count, bytes_of(fitted.get()));
            left_.unknown.push_back({allocation_id::root, root->count, stride - root->count});
        } else {
            std::erase_if(left_.unknown, [](const remains::range& lost) { return lost.id == allocation_id::root; });
            report_.reset.push_back({"", "the root is missing, or has the wrong size"});
        }
        root = std::move(fitted);
    }

    /// A container whose end was lost may stop in the middle of an element, which then goes instead of all of them.
    /// Returns whether any did.
    bool trim_containers() {
        if (left_.unsized.empty()) return false;
        std::vector<std::pair<survey::spot, allocation_id>> refused;
        const survey::fault_handler note = [&](const survey&, const survey::spot& where, std::string_view) {
            if (where.type == nullptr || (where.type->kind != kind::vector && !is_map(where.type->kind))) return;
            refused.emplace_back(
                where, load_little<allocation_id>(bytes_of(left_.state[where.allocation].get()) + where.offset_bytes));
        };
        const survey walk(types_, left_.state, note);
        bool any = false;
        for (const auto& [where, id] : refused) {
            if (!is_unsized(id) || walk.reaches(id)) continue;
            block& elements = *left_.state[id];
            const std::uint32_t odd_bytes = elements.count % element_stride(types_, *where.type);
            if (odd_bytes == 0 || odd_bytes == elements.count) continue;
            elements.count -= odd_bytes;
            report_.doubtful.push_back({walk.path_of(where), "its end was lost"});
            any = true;
        }
        return any;
    }

    [[nodiscard]] bool is_in_key(const survey& walk, const survey::spot& where) const {
        const descriptor& owner = owner_of(walk, where.allocation);
        if (where.allocation == allocation_id::root || !is_map(owner.kind)) return false;
        const std::uint32_t within = where.offset_bytes % element_stride(types_, owner);
        return within != 0 && within < owner.members[1].offset;
    }

    void condemn(const survey& walk, survey::spot where, std::string cause) {
        report_.reset.push_back({walk.path_of(where), std::move(cause)});
        // A value must not end up under another key.
        if (is_in_key(walk, where)) {
            const std::uint32_t stride = element_stride(types_, owner_of(walk, where.allocation));
            where = {where.allocation, where.offset_bytes - where.offset_bytes % stride, stride, nullptr};
        }
        condemned_.push_back(where);
    }

    void condemn_around(const survey& walk, remains::range lost) {
        if (!walk.reaches(lost.id)) return;
        const std::uint32_t size = left_.state[lost.id]->count;
        if (lost.offset_bytes >= size) return;
        lost.size_bytes = std::min(lost.size_bytes, size - lost.offset_bytes);
        const descriptor& owner = owner_of(walk, lost.id);
        const survey::spot slot = owner_spot(walk, lost.id);
        const std::string cause = std::to_string(lost.size_bytes) + " bytes were lost";
        if (lost.id != allocation_id::root) {
            if (owner.kind == kind::vector || is_map(owner.kind)) return condemn_elements(walk, lost, cause);
            if (owner.kind == kind::integer || is_in_key(walk, slot)) return condemn(walk, slot, cause);
        }
        // A text, or one slot that may be all there is: it is worth more in part than not at all.
        report_.doubtful.push_back(
            {walk.path_of(slot), cause + " at offset " + std::to_string(lost.offset_bytes) + ", and are zero"});
    }

    void condemn_elements(const survey& walk, const remains::range& lost, const std::string& cause) {
        const descriptor& owner = owner_of(walk, lost.id);
        const std::uint32_t stride = element_stride(types_, owner);
        std::uint32_t first = lost.offset_bytes / stride;
        const std::uint32_t end = (lost.offset_bytes + lost.size_bytes - 1) / stride + 1;
        // The range before may have ended in the same element.
        if (!condemned_.empty() && condemned_.back().allocation == lost.id) {
            first = std::max(first, (condemned_.back().offset_bytes + condemned_.back().size_bytes) / stride);
        }
        if (first >= end) return;
        condemn(walk, {lost.id, first * stride, (end - first) * stride, &types_[owner.members.back().type]},
                cause + ": " + std::to_string(end - first) + (is_map(owner.kind) ? " entries" : " elements") +
                    " from here on");
    }

    /// Returns whether there was anything.
    bool zero_condemned() {
        for (const survey::spot& where : condemned_) {
            std::memset(bytes_of(left_.state[where.allocation].get()) + where.offset_bytes, 0, where.size_bytes);
        }
        return !std::exchange(condemned_, {}).empty();
    }

    // A lost commit may have given a target's id to another object.
    void reset_unsure_weak_slots(const survey& walk) {
        zero_expired(walk, left_.state);
        for (const auto& [where, target] : walk.weak_slots()) {
            if (left_.losses.empty() || !walk.reaches(target) || left_.are_of_one_stretch(where.allocation, target))
                continue;
            condemn(walk, where, "a lost commit may have replaced its target");
        }
        zero_condemned();
    }

    void finish(const survey& walk) {
        std::unordered_set<std::string> listed;
        // Lost bytes were reported at the owner that came first, which mending may since have shown to be a false one.
        std::vector<allocation_id> doubtful = left_.doubtful;
        for (const remains::range& lost : left_.unknown) doubtful.push_back(lost.id);
        for (const allocation_id id : doubtful) {
            if (!walk.reaches(id)) continue;
            std::string path = walk.path_of(owner_spot(walk, id));
            // A root or box may have the same path as what it points at.
            if (listed.insert(path).second)
                report_.doubtful.push_back({std::move(path), "a lost commit may have changed it"});
        }
        left_.state.for_each([&](allocation_id id, unique_bytes& contents) {
            if (id != allocation_id::schema && !walk.reaches(id)) contents.reset();
        });
    }

    const schema& types_;
    remains& left_;
    salvage_report& report_;
    std::vector<survey::spot> condemned_;
};

}  // namespace

void mend(const schema& types, remains& left, salvage_report& report) { mender(types, left, report).run(); }

}  // namespace tenure::detail
