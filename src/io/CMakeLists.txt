target_sources(tenure PRIVATE background.cpp disk.cpp locking_file.cpp memory_disk.cpp relay.cpp sanitizer.cpp)
if(WIN32)
  target_sources(tenure PRIVATE windows/access.cpp windows/calls.cpp windows/file.cpp windows/file_system.cpp
                                windows/folders.cpp windows/locks.cpp windows/process.cpp windows/views.cpp)
else()
  target_sources(tenure PRIVATE posix/file.cpp posix/file_system.cpp posix/folders.cpp posix/fork.cpp posix/locks.cpp
                                posix/process.cpp posix/stacks.cpp)
  if(APPLE)
    target_sources(tenure PRIVATE posix/apple.cpp)
  else()
    target_sources(tenure PRIVATE posix/linux.cpp)
  endif()
endif()
