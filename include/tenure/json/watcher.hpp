#pragma once

#include <string>
#include <tenure/core/compiler.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/json/text.hpp>

namespace tenure::json {

/// A JSON Patch that turns `before` into `after`. The order of an object's keys does not count.
[[nodiscard]] TENURE_API value diff(const value& before, const value& after);
/// The same between what two stored values dump as. It reads a `disk_map` an entry at a time, if the two have the same
/// types and no `shared`.
[[nodiscard]] TENURE_API value diff(const view& before, const view& after);

/// Tells the changes of one part of a file as JSON Patches, which apply in order to a dump of that part.
class TENURE_API watcher {
public:
    /// It keeps a copy of the part. `file` outlives it. Throws as `at` does.
    watcher(dynamic_file& file, std::string pointer);

    /// The part as of the last patch, or null while the pointer leads nowhere.
    [[nodiscard]] const value& shown() const noexcept { return shown_; }
    /// Call it from each `on_change` callback. It costs what changed, unless the file's types include a `shared`: then
    /// any change may renumber an `$id`, and the whole part is compared.
    [[nodiscard]] value patch_for(const changes& commit);

private:
    dynamic_file& file_;
    std::string pointer_;
    bool has_ids_ = false;
    value shown_;
};

}  // namespace tenure::json
