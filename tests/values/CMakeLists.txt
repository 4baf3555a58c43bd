if(TARGET rapidcheck)
  tenure_test(containers_test containers_test.cpp nesting_test.cpp)
  tenure_test(integer_test integer_test.cpp)
  target_link_libraries(containers_test PRIVATE rapidcheck)
  target_link_libraries(integer_test PRIVATE rapidcheck)
  target_compile_definitions(containers_test PRIVATE FMT_HEADER_ONLY)
endif()

tenure_test(hash_table_test hash_table_test.cpp)

tenure_test(fast_math_test fast_math_test.cpp)
set_target_properties(fast_math_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_compile_options(fast_math_test PRIVATE -O1 -ffast-math)
target_link_options(fast_math_test PRIVATE -ffast-math)

tenure_test(portable_test portable_test.cpp)
