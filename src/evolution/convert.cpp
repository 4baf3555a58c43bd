#include "evolution/convert.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tenure/core/error.hpp>
#include <unordered_map>
#include <utility>

#include "evolution/convert_disk.hpp"
#include "evolution/numbers.hpp"
#include "schema/encoding.hpp"
#include "schema/keys.hpp"
#include "schema/layout.hpp"
#include "survey/survey.hpp"

namespace tenure::detail {
namespace {

using method = conversion::method;

/// A conversion's parts as byte ranges, those that are merely copied run together.
struct copy_plan {
    struct step {
        std::uint32_t from;
        std::uint32_t to;
        std::uint32_t copied_bytes;  ///< 0 where `conversion` is needed.
        std::size_t conversion;
    };

    std::vector<step> steps;
    bool needs_default = false;
};

bool has_weak(const schema& types) {
    for (std::uint32_t id = 0; id < types.size(); ++id) {
        if (types[type_id{id}].kind == kind::weak) return true;
    }
    return false;
}

/// Whether a field has the same bytes, and owns the same, in the roots of two images.
bool have_same_field(const schema& types, const member& field, const image& one, const image& other) {
    const image_source left(one), right(other);
    const auto slot = left.bytes(allocation_id::root).subspan(field.offset, types[field.type].stride);
    bool same = std::ranges::equal(slot, right.bytes(allocation_id::root).subspan(field.offset, slot.size()));
    pointer_list owned;
    list_pointers(types, field.type, slot.data(), owned);
    std::set<allocation_id> seen;
    while (same && !owned.empty()) {
        const owning_pointer pointer = owned.back();
        owned.pop_back();
        const auto contents = left.bytes(pointer.target());
        same = std::ranges::equal(contents, right.bytes(pointer.target()));
        if (seen.insert(pointer.target()).second) list_pointers_within(types, pointer.owner, contents, owned);
    }
    return same;
}

class converter final : public slot_converter {
public:
    converter(image& state, const std::shared_ptr<conversion_means>& means, program_values* program)
        : means_(means),
          state_(state),
          edit_(state, !means->rules.conversions.empty()),
          source_(state),
          stored_(means->stored),
          expected_(means->expected),
          plan_(means->comparison),
          conversions_(plan_.conversions()),
          program_(program),
          file_name_(means->file_name),
          copy_plans_(conversions_.size()) {}

    std::vector<allocation_id> run() && {
        if (has_weak(stored_))
            edit_.changed = zero_expired(survey(stored_, state_, refusing_faults(std::string(file_name_))), state_);
        convert_root();
        convert_pending(0);
        refuse_losses();
        if (has_run_function_ || has_weak(expected_)) check_pointers();
        edit_.replace(allocation_id::schema, copy_of(encode_schema(expected_)));
        return std::move(edit_.changed);
    }

    image_edit& edit() noexcept override { return edit_; }
    void convert_whole(std::size_t index, const std::byte* from, std::byte* to) override {
        const std::size_t earlier = pending_.size();
        convert_slot(index, from, to);
        convert_pending(earlier);
    }
    void lose(std::size_t index, std::string cause) override { losses_.try_emplace(index, std::move(cause)); }

    void refuse_losses() const {
        std::vector<schema_difference> refused;
        refused.reserve(in_use_.size() + losses_.size());
        for (const auto& [where, refusal] : in_use_) refused.push_back(*refusal);
        for (const auto& [index, cause] : losses_)
            refused.push_back(plan_.describe(index, cause + "; " + conversion_remedy, false));
        if (!refused.empty()) throw_mismatch(refused, file_name_);
    }

private:
    void convert_pending(std::size_t left) {
        while (pending_.size() > left) {
            const auto [id, index] = pending_.back();
            pending_.pop_back();
            convert_allocation(id, index);
        }
    }

    // Neither a weak slot nor a function has a say in what its targets become.
    void check_pointers() {
        const survey::fault_handler refuse = [this](const survey& walk, const survey::spot& where,
                                                    std::string_view cause) {
            throw error(errc::schema_mismatch, file_name_,
                        "after the upgrade, at \"" + walk.path_of(where) + "\": " + std::string(cause) +
                            "; give all pointers to one object one type, or " + migration_remedy);
        };
        const survey walk(expected_, state_, refuse);
        for (const auto& [target, index] : weakened_) {
            if (!walk.reaches(target)) losses_.try_emplace(index, "one of its targets would be left without an owner");
        }
        refuse_losses();
        for (const allocation_id id : zero_expired(walk, state_)) edit_.changed.push_back(id);
    }

    void convert_root() {
        const conversion& root = conversions_[0];
        unique_bytes fresh = zero_bytes(expected_[root.expected].stride);
        convert_slot(0, source_.bytes(allocation_id::root).data(), bytes_of(fresh.get()));
        if (root.rewrites_slot) edit_.replace(allocation_id::root, std::move(fresh));
    }

    void convert_allocation(allocation_id id, std::size_t index) {
        const conversion& self = conversions_[index];
        const descriptor& owner = stored_[self.stored];
        const auto old = source_.bytes(id);
        const std::size_t old_stride = element_stride(stored_, owner);
        const std::size_t new_stride = element_stride(expected_, expected_[self.expected]);
        const std::size_t count = old.size() / old_stride;
        if (count > max_allocation_bytes / new_stride) {
            throw error(errc::limit, file_name_, "a converted " + expected_.name_of(self.expected) + " is past 4 GiB");
        }

        // If only what lies beneath changes, one scratch slot takes the output.
        const bool rewritten = std::ranges::any_of(
            self.parts, [&](const conversion::part& part) { return conversions_[part.conversion].rewrites_slot; });
        unique_bytes fresh = zero_bytes((rewritten ? count : 1) * new_stride);
        const copy_plan& steps = copy_plan_of(index);
        const bool has_tags = is_map(owner.kind);
        std::byte* to = bytes_of(fresh.get());
        for (std::size_t offset = 0; offset < old.size(); offset += old_stride, to += rewritten ? new_stride : 0) {
            if (has_tags) *to = old[offset];
            if (!has_tags || *to == live_entry) follow(steps, &old[offset], to);
        }
        if (!rewritten) return;
        edit_.replace(id, std::move(fresh));
        if (has_tags && conversions_[self.parts[0].conversion].drops_fields) check_keys(id, index);
    }

    void check_keys(allocation_id id, std::size_t index) {
        const descriptor& map = expected_[conversions_[index].expected];
        if (!repeated_keys(expected_, map, source_.bytes(id), source_).empty()) {
            losses_.try_emplace(index, equal_keys);
        }
    }

    const copy_plan& copy_plan_of(std::size_t index) {
        if (!copy_plans_[index]) copy_plans_[index] = compile(index);
        return *copy_plans_[index];
    }

    std::unique_ptr<copy_plan> compile(std::size_t index) {
        const conversion& self = conversions_[index];
        const descriptor& from = stored_[self.stored];
        const descriptor& to = expected_[self.expected];
        auto compiled = std::make_unique<copy_plan>();
        std::vector<bool> is_kept(to.members.size());
        for (const conversion::part& part : self.parts) {
            is_kept[part.expected_member] = true;
            const member& old = from.members[part.stored_member];
            const std::uint32_t copied = conversions_[part.conversion].needs_visiting ? 0 : stored_[old.type].stride;
            const copy_plan::step next{old.offset, to.members[part.expected_member].offset, copied, part.conversion};
            copy_plan::step* last = compiled->steps.empty() ? nullptr : &compiled->steps.back();
            if (last != nullptr && copied != 0 && last->copied_bytes != 0 &&
                last->from + last->copied_bytes == next.from && last->to + last->copied_bytes == next.to) {
                last->copied_bytes += copied;
            } else {
                compiled->steps.push_back(next);
            }
        }
        compiled->needs_default =
            self.parts.size() != to.members.size() && program_ != nullptr && program_->has_default(self.expected);
        if (!compiled->needs_default) return compiled;

        const std::vector<image> rivals = program_->rival_defaults(self.expected);
        for (std::size_t position = 0; position < is_kept.size(); ++position) {
            const member& field = to.members[position];
            const auto is_same = [&](const image& other) {
                return have_same_field(expected_, field, rivals[0], other);
            };
            if (is_kept[position] || std::ranges::all_of(rivals, is_same)) continue;
            losses_.try_emplace(index, "two structs of this name and these fields have different defaults for " +
                                           field.name + ", so give one a TENURE_STORED_NAME");
        }
        return compiled;
    }

    void follow(const copy_plan& compiled, const std::byte* from, std::byte* to) {
        for (const copy_plan::step& step : compiled.steps) {
            if (step.copied_bytes != 0) {
                std::memcpy(to + step.to, from + step.from, step.copied_bytes);
            } else {
                convert_slot(step.conversion, from + step.from, to + step.to);
            }
        }
    }

    void convert_slot(std::size_t index, const std::byte* from, std::byte* to) {
        const conversion& self = conversions_[index];
        if (!self.needs_visiting) {
            std::memcpy(to, from, stored_[self.stored].stride);
            return;
        }
        switch (self.how) {
            case method::number: return convert_number(index, from, to);
            case method::enumeration: return convert_enumeration(index, from, to);
            case method::members: return convert_members(index, from, to);
            case method::elements: return convert_elements(self, from, to);
            case method::alternative: return convert_alternative(index, from, to);
            case method::pointer: return convert_pointer(index, from, to);
            case method::wrap: *to = std::byte{1}; return convert_slot(self.parts[0].conversion, from, to + tag_stride);
            case method::unwrap:
                if (*from != std::byte{0}) return convert_slot(self.parts[0].conversion, from + tag_stride, to);
                losses_.try_emplace(index, "a stored value is empty");
                return;
            case method::name: return convert_slot(self.parts[0].conversion, from, to);
            case method::disk: return convert_disk_slot(means_, program_, *this, index, from, to);
            case method::function:
                has_run_function_ = true;
                return program_->write_converted(self.function, from, to, edit_);
            case method::copy:
            case method::refuse: return;
        }
    }

    void convert_members(std::size_t index, const std::byte* from, std::byte* to) {
        const copy_plan& compiled = copy_plan_of(index);
        if (compiled.needs_default) program_->write_default(conversions_[index].expected, to, edit_);
        follow(compiled, from, to);
    }

    void convert_elements(const conversion& self, const std::byte* from, std::byte* to) {
        const conversion& element = conversions_[self.parts[0].conversion];
        const std::size_t old_stride = stored_[element.stored].stride;
        const std::size_t new_stride = expected_[element.expected].stride;
        for (std::size_t position = 0; position < stored_[self.stored].length; ++position) {
            convert_slot(self.parts[0].conversion, from + position * old_stride, to + position * new_stride);
        }
    }

    /// Whether this enumerator or alternative was to go.
    bool is_in_use(std::size_t index, std::int64_t number) {
        const auto found = conversions_[index].must_be_unused.find(number);
        if (found == conversions_[index].must_be_unused.end()) return false;
        in_use_.try_emplace({index, number}, &found->second);
        return true;
    }

    void convert_alternative(std::size_t index, const std::byte* from, std::byte* to) {
        const conversion& self = conversions_[index];
        const descriptor& type = stored_[self.stored];
        // A record's default may lie here.
        std::memset(to, 0, expected_[self.expected].stride);
        if (type.kind == kind::optional && *from == std::byte{0}) return;
        const auto held = static_cast<std::size_t>(held_member(type, from) - type.members.data());
        if (is_in_use(index, static_cast<std::int64_t>(held))) return;
        const conversion::part& part =
            *std::ranges::lower_bound(self.parts, held, {}, &conversion::part::stored_member);
        *to = type.kind == kind::optional ? *from : static_cast<std::byte>(part.expected_member);
        convert_slot(part.conversion, from + tag_stride, to + tag_stride);
    }

    void convert_pointer(std::size_t index, const std::byte* from, std::byte* to) {
        const conversion& self = conversions_[index];
        std::memcpy(to, from, pointer_stride);
        pointers_.clear();
        list_pointers(stored_, self.stored, from, pointers_);
        for (const owning_pointer& pointer : pointers_) {
            if (expected_[self.expected].kind == kind::weak) {
                weakened_.try_emplace(pointer.target(), index);
                continue;
            }
            const bool is_shared = stored_[self.stored].kind == kind::shared;
            const auto [earlier, is_first] =
                is_shared ? shared_as_.try_emplace(pointer.target(), self.expected) : std::pair(shared_as_.end(), true);
            if (is_first) {
                pending_.emplace_back(pointer.target(), index);
            } else if (earlier->second != self.expected) {
                losses_.try_emplace(index, "it shares its target with a " + expected_.name_of(earlier->second));
            }
        }
    }

    void convert_number(std::size_t index, const std::byte* from, std::byte* to) {
        const descriptor& old_type = stored_[conversions_[index].stored];
        const descriptor& new_type = expected_[conversions_[index].expected];
        const bool has_period = !old_type.members.empty();
        const descriptor& old_number = has_period ? stored_[old_type.members[0].type] : old_type;
        const descriptor& new_number = has_period ? expected_[new_type.members[0].type] : new_type;
        std::optional<exact_number> number = exact_number::load(old_number, from, source_);
        const bool exact =
            number && (!has_period || number->rescale(old_type, new_type)) &&
            (new_number.kind == kind::integer ? store_integer(*number, to) : number->store(new_number, to));
        if (!exact) lose_number(index, old_number, from);
    }

    bool store_integer(const exact_number& exact, std::byte* to) {
        const std::optional<whole_number> number = exact.whole();
        if (!number) return false;
        std::memset(to, 0, integer_stride);
        if (number->fits(kind::signed_integer, sizeof(std::int64_t))) {
            store_little(to + tag_stride, number->bits());
            return true;
        }
        unique_bytes digits = zero_bytes(sizeof(number->magnitude));
        store_little(bytes_of(digits.get()), number->magnitude);
        store_little(to, number->negative ? integer_tag::negative : integer_tag::positive);
        const allocation_id id = edit_.reserve();
        edit_.replace(id, std::move(digits));
        store_little(to + tag_stride, id);
        return true;
    }

    void convert_enumeration(std::size_t index, const std::byte* from, std::byte* to) {
        const conversion& self = conversions_[index];
        const descriptor& old_number = stored_[stored_[self.stored].members[0].type];
        const descriptor& new_number = expected_[expected_[self.expected].members[0].type];
        const auto named = self.renumbered.find(static_cast<std::int64_t>(load_bits(old_number, from)));
        if (named != self.renumbered.end()) {
            store_bits(new_number, to, static_cast<std::uint64_t>(named->second));
        } else if (is_in_use(index, static_cast<std::int64_t>(load_bits(old_number, from)))) {
            return;
        } else if (!self.keeps_unnamed_numbers ||
                   !exact_number::load(old_number, from, source_)->store(new_number, to)) {
            lose_number(index, old_number, from);
        }
    }

    void lose_number(std::size_t index, const descriptor& type, const std::byte* slot) {
        if (!losses_.contains(index))
            losses_[index] = "the stored value " + number_text(type, slot) + " would not be kept";
    }

    const std::shared_ptr<conversion_means>& means_;
    image& state_;
    image_edit edit_;
    const image_source source_;
    const schema& stored_;
    const schema& expected_;
    const plan& plan_;
    const std::vector<conversion>& conversions_;
    program_values* program_;
    const std::string_view file_name_;

    std::vector<std::unique_ptr<copy_plan>> copy_plans_;
    std::vector<std::pair<allocation_id, std::size_t>> pending_;
    pointer_list pointers_;
    std::unordered_map<allocation_id, type_id> shared_as_;  ///< The type that each shared target was converted for.
    std::map<std::size_t, std::string> losses_;
    std::map<std::pair<std::size_t, std::int64_t>, const schema_difference*> in_use_;
    std::map<allocation_id, std::size_t> weakened_;  ///< The targets of shared slots that became weak.
    bool has_run_function_ = false;
};

}  // namespace

std::vector<allocation_id> convert(image& state, const schema& stored, const schema& expected, const extra_rules& rules,
                                   program_values* program, std::string_view file_name) {
    std::shared_ptr<conversion_means> means;
    try {
        means = std::make_shared<conversion_means>(stored, expected, rules, file_name);
    } catch (const error& refusal) {
        throw error(refusal.code(), file_name, refusal.cause());
    }
    if (!std::ranges::all_of(means->comparison.differences(), &schema_difference::automatic)) {
        throw_mismatch(means->comparison.differences(), file_name);
    }
    return converter(state, means, program).run();
}

void with_scratch_converter(const std::shared_ptr<conversion_means>& means,
                            const std::function<void(slot_converter&)>& work) {
    const std::lock_guard lock(means->running_program);
    image scratch;
    scratch.trust_below(UINT32_MAX);
    converter on_scratch(scratch, means, means->lasting_program.get());
    work(on_scratch);
    on_scratch.refuse_losses();
}

}  // namespace tenure::detail
