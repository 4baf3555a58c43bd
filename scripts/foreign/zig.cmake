# scripts/systems writes these, each of which calls zig for one target.
set(CMAKE_C_COMPILER $ENV{TENURE_FOREIGN_PREFIX}/bin/cc)
set(CMAKE_CXX_COMPILER $ENV{TENURE_FOREIGN_PREFIX}/bin/c++)
set(CMAKE_AR $ENV{TENURE_FOREIGN_PREFIX}/bin/ar)
set(CMAKE_RANLIB $ENV{TENURE_FOREIGN_PREFIX}/bin/ranlib)
include(${CMAKE_CURRENT_LIST_DIR}/prefix.cmake)
