#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

namespace support {

[[noreturn]] inline void run_and_exit(const std::function<void()>& body) {
    try {
        body();
    } catch (const std::exception& failure) {
        ADD_FAILURE() << failure.what();
    }
    std::fflush(nullptr);
    std::_Exit(testing::Test::HasFailure() ? 1 : 0);
}

}  // namespace support
