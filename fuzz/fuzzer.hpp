#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <tenure/core/error.hpp>
#include <vector>

/// What the fuzz targets share. Each is one source file that defines `seeds` and `test`.
namespace fuzzer {

/// Valid inputs to start from.
std::vector<std::string> seeds();
void test(std::string_view input);

inline void require(bool holds, const char* claim) {
    if (holds) return;
    std::cerr << "does not hold: " << claim << '\n';
    std::abort();
}

/// Refusing an input with `tenure::error` is fine. Any other exception ends the run.
template <class Action>
bool succeeds(Action&& action) {
    try {
        action();
        return true;
    } catch (const tenure::error&) {
        return false;
    }
}

}  // namespace fuzzer

// NOLINTBEGIN(misc-definitions-in-headers)

/// Writes the seeds into the corpus, whose folder is the first argument.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) return 0;
    int number = 0;
    for (const std::string& seed : fuzzer::seeds()) {
        std::ofstream(std::filesystem::path((*argv)[1]) / ("seed-" + std::to_string(++number)), std::ios::binary)
            << seed;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzzer::test({reinterpret_cast<const char*>(data), size});
    return 0;
}

// NOLINTEND(misc-definitions-in-headers)
