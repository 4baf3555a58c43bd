# Linux with musl and libc++, by zig. Programs are static, but for those that use the library for C.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
