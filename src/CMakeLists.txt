find_package(Threads REQUIRED)

add_library(tenure)
add_library(tenure::tenure ALIAS tenure)
target_compile_features(tenure PUBLIC cxx_std_20)
target_include_directories(tenure PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_compile_definitions(tenure PRIVATE FMT_HEADER_ONLY XXH_INLINE_ALL _FILE_OFFSET_BITS=64)
target_link_libraries(tenure PRIVATE Threads::Threads)
tenure_warnings(tenure)

# Each layer uses only those before it.
foreach(layer core io log journal schema heap evolution values typed dynamic json)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
