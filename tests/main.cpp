#include <gtest/gtest.h>

#include "support/child.hpp"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    support::run_job_if_child();
    const int status = RUN_ALL_TESTS();
    // A filter that matches nothing must not pass for a green run.
    return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}
