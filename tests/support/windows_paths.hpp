#pragma once

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

namespace support {

/// Names for new folders that MinGW's `std::filesystem` mistakes: in `folder` with each prefix and at length, and in
/// the share that `TENURE_TEST_SHARE` names, if it does.
inline std::vector<std::string> unusual_folders(const std::filesystem::path& folder) {
    const std::string plain = folder.string();
    std::vector<std::string> all{R"(\\?\)" + plain + R"(\a)", R"(\\.\)" + plain + R"(\b)", "//?/" + plain + "/c",
                                 plain + '\\' + std::string(250, 'd')};
    if (const char* const share = std::getenv("TENURE_TEST_SHARE"))
        all.push_back(share + ('\\' + std::to_string(std::random_device()())));
    return all;
}

}  // namespace support
