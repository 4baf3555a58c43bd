# The larger examples keep what they do in a library, which their tests share, and their terminal in main.cpp.
find_package(fmt REQUIRED)

add_library(disk_usage_logic STATIC disk_usage/report.cpp disk_usage/scan.cpp)
target_link_libraries(disk_usage_logic PUBLIC tenure::tenure PRIVATE fmt::fmt)
tenure_warnings(disk_usage_logic)

add_executable(disk_usage disk_usage/main.cpp)
target_link_libraries(disk_usage PRIVATE disk_usage_logic fmt::fmt)
tenure_warnings(disk_usage)

add_executable(scene scene/main.cpp scene/scene.cpp)
target_link_libraries(scene PRIVATE tenure::tenure)
tenure_warnings(scene)

add_executable(word_index word_index/main.cpp)
target_link_libraries(word_index PRIVATE tenure::tenure)
tenure_warnings(word_index)

find_package(Threads REQUIRED)
add_executable(job_queue job_queue/main.cpp)
target_link_libraries(job_queue PRIVATE tenure::tenure Threads::Threads)
tenure_warnings(job_queue)

add_library(outliner_logic STATIC outliner/editor.cpp outliner/view.cpp)
target_link_libraries(outliner_logic PUBLIC tenure::tenure)
tenure_warnings(outliner_logic)

set(CURSES_NEED_WIDE TRUE)
find_package(Curses)
if(CURSES_FOUND)
  add_executable(outliner outliner/main.cpp)
  target_compile_definitions(outliner PRIVATE NCURSES_NOMACROS NCURSES_WIDECHAR=1)
  target_include_directories(outliner SYSTEM PRIVATE ${CURSES_INCLUDE_DIRS})
  target_link_libraries(outliner PRIVATE outliner_logic ${CURSES_LIBRARIES})
  tenure_warnings(outliner)
else()
  message(STATUS "The outliner example is left out: it needs ncurses (on Debian: libncurses-dev)")
endif()

if(TARGET tenure_c)
  enable_language(C)
  add_executable(settings settings/main.c)
  target_link_libraries(settings PRIVATE tenure::c)
  set_target_properties(settings PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  # Only a sanitizer needs this, for its checks of C++.
  set_target_properties(settings PROPERTIES LINKER_LANGUAGE CXX)
  tenure_warnings(settings)
endif()
