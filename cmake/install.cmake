include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenure)

# Installed files find each other by relative paths, so the prefix can be chosen at install time, or moved later.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Installs a library with its own CMake export and pkg-config file.
function(tenure_install_library target name description requires)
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
    set_target_properties(tenure_${name} PROPERTIES INSTALL_RPATH $ORIGIN)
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
    set_target_properties(tenure_c PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  tenure_install_library(tenure_c tenure-c "Tenure for C" "")
  install(FILES include/tenure.h TYPE INCLUDE)
endif()

if(TARGET tenure_sql)
  if(BUILD_SHARED_LIBS)
    set_target_properties(tenure_sql PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  install(TARGETS tenure_sql LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(TARGET tenure_cli)
  if(BUILD_SHARED_LIBS)
    set_target_properties(tenure_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  endif()
  install(TARGETS tenure_cli)
  install(FILES cli/tenure.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES cli/tenure.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tenure)
endif()

configure_file(cmake/tenure-config.cmake.in tenure-config.cmake @ONLY)
write_basic_package_version_file(tenure-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tenure-config.cmake ${PROJECT_BINARY_DIR}/tenure-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)

  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Tenure project")
  set(CPACK_PACKAGE_DESCRIPTION "A C++20 library that keeps a program's own data structures in one file,
and the tenure command, which reads, edits and checks such files.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsimdjson-dev, libsodium-dev")
  include(CPack)
endif()
