#include "files.hpp"

#include <tenure/core/error.hpp>
#include <tenure/core/key.hpp>
#include <tenure_sql.hpp>

namespace tenure::sql {
namespace {

std::map<std::string, key> keys_by_path;

}  // namespace

void use_key(const std::string& path, const key& opening) { keys_by_path.insert_or_assign(path, opening); }

snapshot open_files::get(const std::string& path) {
    if (path.empty() && !last_)
        throw error(errc::not_found, "", "no Tenure file is open; call tenure_open(FILE) first");
    if (path.empty()) return last_;
    const auto found = by_path_.find(path);
    return found != by_path_.end() ? found->second : read(path);
}

snapshot open_files::read(const std::string& path) {
    const auto known = keys_by_path.find(path);
    const options settings{.read_only = true, .key = known != keys_by_path.end() ? &known->second : nullptr};
    snapshot state = std::make_shared<const dynamic_file>(dynamic_file::open(utf8_path(path), settings));
    return last_ = by_path_[path] = std::move(state);
}

}  // namespace tenure::sql
