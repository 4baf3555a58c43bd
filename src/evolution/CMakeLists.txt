target_sources(tenure PRIVATE approach.cpp convert.cpp convert_disk.cpp convert_file.cpp differences.cpp match_alternatives.cpp
                              match_names.cpp numbers.cpp plan.cpp route.cpp)
