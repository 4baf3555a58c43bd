target_sources(tenure PRIVATE block.cpp error.cpp gaps.cpp nesting.cpp)
