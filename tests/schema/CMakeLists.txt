tenure_test(schema_test schema_test.cpp)
