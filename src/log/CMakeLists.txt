target_sources(tenure PRIVATE checksum.cpp extent_pool.cpp frame.cpp header.cpp keyring.cpp log_reader.cpp log_space.cpp
                              log_tail.cpp log_writer.cpp scavenger.cpp seals.cpp segment_register.cpp
                              segment_sources.cpp segment_space.cpp spares.cpp syncer.cpp write_behind.cpp)
# Every byte of a file passes through it, which unoptimised would make a debug build crawl.
set_source_files_properties(checksum.cpp TARGET_DIRECTORY tenure PROPERTIES COMPILE_OPTIONS -O2)
