target_sources(tenure PRIVATE disk_table.cpp leaf.cpp packed_key.cpp packed_value.cpp table_image.cpp table_reader.cpp)
