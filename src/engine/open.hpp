#pragma once

#include <tenure/migration.hpp>

#include "engine/engine.hpp"
#include "values/description.hpp"

namespace tenure::detail {

/// The root that a program expects, whether it is a C++ type or a descriptor.
struct expected_root {
    const block_type& type;
    std::shared_ptr<const schema> types;
    std::function<block*()> make_new;
    const described* program = nullptr;  ///< It lives as long as `types`.
    bool defers_upgrade = false;         ///< Until an `engine::saving`.
};

expected_root expect(const root_type& root);
options for_following(options settings) noexcept;

/// Loads `state`, which is what `log` replayed. An empty one starts anew, and one with other types is upgraded.
std::unique_ptr<engine> open_engine(std::unique_ptr<journal> log, image state, const options& settings,
                                    const expected_root& root, std::span<const migration_step* const> steps = {});
/// The same from the start. Without a `path`, the file is in memory.
std::unique_ptr<engine> open_engine(const std::filesystem::path* path, const options& settings,
                                    const expected_root& root, std::span<const migration> migrations);
std::unique_ptr<engine> follow_engine(const std::filesystem::path& path, const options& settings,
                                      const expected_root& root);

}  // namespace tenure::detail
