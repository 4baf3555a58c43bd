tenure_test(sharing_test followers_test.cpp forks_test.cpp processes_test.cpp turns_test.cpp)
target_link_libraries(sharing_test PRIVATE simulator)
tenure_test(sharing_threads_test threads_test.cpp)
