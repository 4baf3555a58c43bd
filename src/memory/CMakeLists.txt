target_sources(tenure PRIVATE bit_tree.cpp block.cpp gaps.cpp hash_table.cpp index_batch.cpp index_keys.cpp index_tree.cpp
                              leaf_directory.cpp map_index.cpp nesting.cpp secondary_index.cpp segment.cpp)
