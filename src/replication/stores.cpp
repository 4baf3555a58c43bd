#include "replication/stores.hpp"

#include <stdexcept>

namespace tenure::replication {

std::unique_ptr<store> open_store(const std::string& location, const s3_options& settings) {
    if (location.starts_with("s3://")) return open_s3_store(location, settings);
    if (location.empty() || location.find("://") != std::string::npos || location.starts_with("s3:")) {
        throw std::invalid_argument("a store is a folder or s3://BUCKET/PREFIX; the URL of a server is its endpoint");
    }
    return open_folder_store(location);
}

}  // namespace tenure::replication
