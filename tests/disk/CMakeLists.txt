tenure_test(disk_test containers_test.cpp files_test.cpp upgrades_test.cpp)
tenure_test(disk_thread_test thread_test.cpp)
