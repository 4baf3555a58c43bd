target_sources(tenure_json PRIVATE dump.cpp fill.cpp mapping.cpp messages.cpp numbers.cpp parse.cpp patch.cpp pointer.cpp
                                   scalars.cpp schema.cpp source_text.cpp watcher.cpp writer.cpp)
