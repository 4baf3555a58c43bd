target_sources(tenure PRIVATE cursor.cpp disk_values.cpp dynamic_file.cpp plain_values.cpp runtime_schema.cpp runtime_type.cpp
                              tracker.cpp view.cpp)
