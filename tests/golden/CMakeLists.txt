add_library(golden_specimen OBJECT specimen.cpp)
tenure_test_settings(golden_specimen)

add_library(golden_disk_specimen OBJECT disk_specimen.cpp)
tenure_test_settings(golden_disk_specimen)

# The files here were written by the release that their names give. Every later one must open them.
add_executable(golden main.cpp weak_specimen.cpp $<TARGET_OBJECTS:golden_specimen> $<TARGET_OBJECTS:golden_disk_specimen>)
tenure_test_settings(golden)
target_link_libraries(golden PRIVATE test_children)

file(GLOB files CONFIGURE_DEPENDS *.tenure)
add_test(NAME golden_files COMMAND golden verify ${files})
