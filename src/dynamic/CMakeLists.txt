target_sources(tenure PRIVATE check.cpp cursor.cpp dynamic_file.cpp edits.cpp map_indexes.cpp
                              salvage.cpp store.cpp survey.cpp survey_paths.cpp view.cpp)
