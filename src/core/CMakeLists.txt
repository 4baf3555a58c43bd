target_sources(tenure PRIVATE bit_tree.cpp block.cpp error.cpp gaps.cpp map_index.cpp nesting.cpp)
