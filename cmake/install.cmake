include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(APPLE)
  set(own_folder @loader_path)
else()
  set(own_folder $ORIGIN)
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenure)

# Installed files find each other by relative paths, so the prefix can be chosen at install time, or moved later.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Each component is a Debian package: see debian.cmake.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)

# Installs a library with its own CMake export and pkg-config file.
function(tenure_install_library target name description requires)
  if(name MATCHES "-(.*)")
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ${CMAKE_MATCH_1})
  endif()
  install(TARGETS ${target} EXPORT ${name}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE tenure:: DESTINATION ${package_folder})
  configure_file(cmake/tenure.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

tenure_install_library(tenure tenure "${PROJECT_DESCRIPTION}" "")
install(DIRECTORY include/tenure TYPE INCLUDE)

# An add-on, with what a program must also link while it is static.
function(tenure_install_add_on name description static_requires)
  if(NOT TARGET tenure_${name})
    return()
  elseif(BUILD_SHARED_LIBS)
    set_target_properties(tenure_${name} PROPERTIES INSTALL_RPATH ${own_folder})
    tenure_install_library(tenure_${name} tenure-${name} ${description} tenure)
  else()
    tenure_install_library(tenure_${name} tenure-${name} ${description} "tenure ${static_requires}")
  endif()
endfunction()

tenure_install_add_on(json "JSON for Tenure" simdjson)
tenure_install_add_on(crypto "Encryption for Tenure" libsodium)
tenure_install_add_on(replication "Replication for Tenure" "libcurl pugixml libsodium libzstd")

if(TARGET tenure_c)
  if(BUILD_SHARED_LIBS)
    set_target_properties(tenure_c PROPERTIES INSTALL_RPATH ${own_folder})
  endif()
  tenure_install_library(tenure_c tenure-c "Tenure for C" "")
  install(FILES include/tenure.h TYPE INCLUDE COMPONENT c)
endif()

if(TARGET tenure_sql)
  if(BUILD_SHARED_LIBS)
    set_target_properties(tenure_sql PROPERTIES INSTALL_RPATH ${own_folder})
  endif()
  install(TARGETS tenure_sql LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT command)
endif()

if(TARGET tenure_cli)
  if(BUILD_SHARED_LIBS)
    set_target_properties(tenure_cli PROPERTIES INSTALL_RPATH ${own_folder}/${bin_to_lib})
  endif()
  install(TARGETS tenure_cli COMPONENT command)
  install(FILES cli/tenure.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT command)
  install(FILES cli/tenure.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tenure
          COMPONENT command)
endif()

configure_file(cmake/tenure-config.cmake.in tenure-config.cmake @ONLY)
write_basic_package_version_file(tenure-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tenure-config.cmake ${PROJECT_BINARY_DIR}/tenure-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
  include(cmake/debian.cmake)
endif()
