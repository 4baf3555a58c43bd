#pragma once

#include <tenure/replication/store.hpp>

namespace tenure::replication {

[[nodiscard]] std::unique_ptr<store> open_folder_store(const std::string& folder);
[[nodiscard]] std::unique_ptr<store> open_s3_store(const std::string& location, s3_options settings);

}  // namespace tenure::replication
