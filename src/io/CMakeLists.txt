target_sources(tenure PRIVATE background.cpp disk.cpp fork.cpp memory_disk.cpp posix_file.cpp posix_file_system.cpp
                              posix_locks.cpp process.cpp relay.cpp)
