# macOS on Apple's processors, by zig. Nothing that it links can run here.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
# It does not know what a bundle is.
set(CMAKE_MODULE_LINKER_FLAGS_INIT -shared)
