target_sources(tenure PRIVATE block.cpp error.cpp gaps.cpp map_index.cpp nesting.cpp)
