target_sources(tenure PRIVATE extent_pool.cpp frame.cpp header.cpp log_reader.cpp log_space.cpp log_writer.cpp
                              scavenger.cpp syncer.cpp)
