# The libraries that the add-ons and the command link, for a system that Debian has no packages for. scripts/systems
# unpacks Debian's sources of them into SOURCES. They are built for testing Tenure, not for speed.
cmake_minimum_required(VERSION 3.21)
project(foreign_libraries C CXX)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-w)

# library(NAME SOURCE_PACKAGE SOURCES pattern... HEADERS path...)
function(library name package)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "SOURCES;HEADERS")
  file(GLOB folder ${SOURCES}/${package}-*)
  list(TRANSFORM given_SOURCES PREPEND ${folder}/)
  list(TRANSFORM given_HEADERS PREPEND ${folder}/)
  file(GLOB_RECURSE sources ${given_SOURCES})
  add_library(${name} STATIC ${sources})
  install(TARGETS ${name} EXPORT ${name}-config INCLUDES DESTINATION include)
  install(FILES ${given_HEADERS} TYPE INCLUDE)
  set(folder ${folder} PARENT_SCOPE)
endfunction()

library(csv libcsv SOURCES libcsv.c HEADERS csv.h)
target_include_directories(csv PRIVATE ${folder})
library(pugixml pugixml SOURCES src/pugixml.cpp HEADERS src/pugixml.hpp src/pugiconfig.hpp)
library(sqlite3 sqlite3 SOURCES sqlite3.c HEADERS sqlite3.h src/sqlite3ext.h)
target_compile_definitions(sqlite3 PRIVATE SQLITE_ENABLE_MATH_FUNCTIONS)
library(zstd libzstd SOURCES lib/common/*.c lib/compress/*.c lib/decompress/*.c HEADERS lib/zstd.h lib/zstd_errors.h)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)

if(NOT simdjson_DIR)
  library(simdjson simdjson SOURCES singleheader/simdjson.cpp HEADERS singleheader/simdjson.h)
  target_compile_features(simdjson PRIVATE cxx_std_17)
  target_compile_definitions(simdjson PUBLIC SIMDJSON_IMPLEMENTATION_ICELAKE=0)
  install(EXPORT simdjson-config NAMESPACE simdjson:: DESTINATION lib/cmake/simdjson)
endif()

if(NOT APPLE)
  library(rapidcheck rapidcheck SOURCES src/*.cpp HEADERS include/rapidcheck.h)
  target_include_directories(rapidcheck PRIVATE ${folder}/include)
  install(DIRECTORY ${folder}/include/rapidcheck ${folder}/extras/gtest/include/rapidcheck TYPE INCLUDE)
  install(EXPORT rapidcheck-config DESTINATION lib/cmake/rapidcheck)
  # It relies on a header that newer standard libraries no longer bring along.
  set_target_properties(rapidcheck PROPERTIES COMPILE_OPTIONS "-O0;-w;-include;cstdint")
endif()

library(sodium libsodium SOURCES src/libsodium/*.c HEADERS src/libsodium/include/sodium.h)
file(COPY ${folder}/src/libsodium/include/sodium ${folder}/builds/msvc/version.h DESTINATION sodium-headers)
file(RENAME ${PROJECT_BINARY_DIR}/sodium-headers/version.h ${PROJECT_BINARY_DIR}/sodium-headers/sodium/version.h)
target_include_directories(sodium PRIVATE ${PROJECT_BINARY_DIR}/sodium-headers/sodium)
target_compile_definitions(sodium PRIVATE CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN _GNU_SOURCE
                                          $<$<NOT:$<BOOL:${WIN32}>>:HAVE_PTHREAD HAVE_POSIX_MEMALIGN>)
# Its header would otherwise expect a DLL.
file(READ ${folder}/src/libsodium/include/sodium/export.h exports)
file(WRITE ${PROJECT_BINARY_DIR}/sodium-headers/sodium/export.h "#define SODIUM_STATIC 1\n${exports}")
install(DIRECTORY ${PROJECT_BINARY_DIR}/sodium-headers/sodium TYPE INCLUDE)

# Without TLS, and without IPv6, for which it needs a framework of Apple's. On Windows it is a DLL, as its header expects.
set(BUILD_SHARED_LIBS ${WIN32} CACHE BOOL "")
foreach(setting BUILD_CURL_EXE BUILD_TESTING CURL_ENABLE_SSL CURL_USE_LIBPSL CURL_USE_LIBSSH2 USE_LIBIDN2
                ENABLE_IPV6 PICKY_COMPILER)
  set(${setting} OFF CACHE BOOL "")
endforeach()
set(CURL_ZLIB OFF CACHE STRING "")
set(HTTP_ONLY ON CACHE BOOL "")
file(GLOB folder ${SOURCES}/curl-*)
add_subdirectory(${folder} curl)
