target_sources(tenure_json PRIVATE cells.cpp dump.cpp fill.cpp mapping.cpp messages.cpp numbers.cpp parse.cpp patch.cpp
                                   pointer.cpp row_loader.cpp rows.cpp scalars.cpp schema.cpp source_text.cpp times.cpp
                                   watcher.cpp writer.cpp)
