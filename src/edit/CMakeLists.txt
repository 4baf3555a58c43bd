target_sources(tenure PRIVATE boundary.cpp cell.cpp change_index.cpp change_paths.cpp edit_log.cpp editor.cpp folder.cpp history.cpp
                              index_upkeep.cpp mover.cpp rearrange.cpp repeats.cpp savepoints.cpp splices.cpp table_editor.cpp thinned_maps.cpp
                              track_moves.cpp tracks.cpp)
