# This machine, with conda-forge's GCC and the C library that comes with it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER $ENV{TENURE_NEWEST}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER $ENV{TENURE_NEWEST}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,$ENV{TENURE_NEWEST}/lib)
set(simdjson_DIR $ENV{TENURE_NEWEST}/lib/cmake/simdjson CACHE PATH "")
include(${CMAKE_CURRENT_LIST_DIR}/prefix.cmake)
