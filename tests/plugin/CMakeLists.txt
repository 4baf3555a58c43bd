if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(scene_plugin MODULE plugin.cpp)
target_include_directories(scene_plugin PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(scene_plugin PRIVATE tenure::tenure)
tenure_warnings(scene_plugin)
# A plugin that exports one of GCC's unique symbols is never unloaded.
tenure_export_only(scene_plugin edit_scene)

tenure_test(plugin_test host_test.cpp)
target_compile_definitions(plugin_test PRIVATE PLUGIN_PATH="$<TARGET_FILE:scene_plugin>")
target_link_libraries(plugin_test PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(plugin_test scene_plugin)
