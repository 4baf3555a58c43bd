#pragma once

#include <map>
#include <tenure/migration.hpp>
#include <unordered_map>

#include "evolution/convert.hpp"
#include "heap/cycles.hpp"
#include "heap/decoder.hpp"
#include "values/description.hpp"

namespace tenure::detail {

/// Runs a program's default constructors and conversions for the upgrade of one image.
class native_values final : public program_values, decoder {
public:
    /// `types` are the expected ones, or null without a program.
    native_values(const described* types, std::span<const migration_step* const> conversions,
                  const std::string& file_name) noexcept
        : types_(types), conversions_(conversions), file_name_(file_name) {}
    native_values(const native_values&) = delete;
    native_values& operator=(const native_values&) = delete;
    ~native_values();

    [[nodiscard]] bool has_default(type_id record) const override {
        return types_ != nullptr && !types_->defaults[static_cast<std::size_t>(record)].empty();
    }
    void write_default(type_id record, std::byte* slot, image_edit& into) override;
    [[nodiscard]] std::vector<image> rival_defaults(type_id record) const override;
    void write_converted(std::size_t function, const std::byte* from, std::byte* to, image_edit& into) override;
    [[nodiscard]] std::shared_ptr<program_values> lasting_copy() const override;

private:
    /// A shared target that is in the image. It is held by one reference, so that its address stays its own.
    struct known_target {
        allocation_id id;
        const block_type* type;
    };

    block* claim(const std::byte* pointer, const block_type& type) override;
    block* claim_weak(const std::byte* pointer, const block_type& type) override;
    [[noreturn]] void refuse(const std::byte* slot, const char* problem) override;

    block* target_for(const std::byte* pointer, const block_type& type);
    /// Takes over `root`.
    void write(block* root, const block_type& type, std::byte* slot, image_edit& into);
    /// Returns whether the block is new to the image.
    bool number(block*& handle, const block_type& type, image_edit& into);

    const described* types_;
    std::span<const migration_step* const> conversions_;
    const std::string& file_name_;
    const image_edit* source_ = nullptr;
    std::unordered_map<block*, known_target> targets_;
    std::map<std::pair<allocation_id, const block_type*>, block*> decoded_;
};

/// A plain root, which this takes over, as a file would have it.
image image_of(block* root, const block_type& type);

}  // namespace tenure::detail
