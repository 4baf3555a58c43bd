tenure_test(indexes_test indexed_map_test.cpp keys_test.cpp)
tenure_test(indexes_model_test model_test.cpp ../simulator/memory.cpp)
tenure_test(indexes_thread_test thread_test.cpp)
