# Warnings for a target of this project. They never reach a target that links it.
function(tenure_warnings target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(MSVC)
    return()
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${TENURE_WERROR}>:-Werror>)
  # When it optimises, GCC raises these falsely inside its own std::optional, std::string and std::vector.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-restrict -Wno-stringop-overread)
  endif()
endfunction()

# For a target that handles stored values.
function(tenure_strict target)
  tenure_warnings(${target})
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /utf-8 /bigobj)
    return()
  endif()
  # A parent project's flags reach these sources too, and NaNs and infinities are data here.
  target_compile_options(${target} PRIVATE -fno-fast-math)
  # A new kind must not pass any switch unnoticed, not even one that has a default.
  target_compile_options(${target} PRIVATE -Werror=switch-enum)
endfunction()

# For what a host loads, which may have a Tenure of its own, of another version. It exports only these functions.
function(tenure_export_only target)
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${target}.symbols)
  list(JOIN ARGN "\n" names)
  if(WIN32)
    file(CONFIGURE OUTPUT ${list}.def CONTENT "EXPORTS\n${names}\n")
    target_sources(${target} PRIVATE ${list}.def)
  elseif(APPLE)
    string(REPLACE "\n" "\n_" names "_${names}")
    file(CONFIGURE OUTPUT ${list} CONTENT "${names}\n")
    target_link_options(${target} PRIVATE -Wl,-exported_symbols_list,${list})
  else()
    file(CONFIGURE OUTPUT ${list} CONTENT "{ global: ${ARGN}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script,${list})
  endif()
endfunction()

# The library keeps a little memory for good, which each unloading would lose.
function(tenure_never_unload target)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
endfunction()

# A library that programs link as tenure::NAME. Its sources see the private headers in src/.
function(tenure_library target name)
  add_library(${target})
  add_library(tenure::${name} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PUBLIC $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY XXH_INLINE_ALL _FILE_OFFSET_BITS=64)
  # Position-independent so that the static library can go into a plugin, without giving up inlining for it.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  endif()
  # A shared library exports what is marked TENURE_API, unless the tests are built, which call private functions too.
  if(BUILD_SHARED_LIBS AND PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
    set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
  elseif(BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES DEFINE_SYMBOL TENURE_EXPORTS CXX_VISIBILITY_PRESET hidden
                                               VISIBILITY_INLINES_HIDDEN ON)
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  tenure_strict(${target})
endfunction()

# Lets the target's own sources include a header-only dependency. Nothing reaches a target that links it.
function(tenure_use_headers target name header debian_package)
  find_path(TENURE_${name}_INCLUDE_DIR ${header})
  if(NOT TENURE_${name}_INCLUDE_DIR)
    message(FATAL_ERROR "Tenure needs <${header}>. Install it (on Debian: ${debian_package}), "
                        "or set TENURE_${name}_INCLUDE_DIR to the folder that holds it.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${TENURE_${name}_INCLUDE_DIR})
endfunction()

# The same for a dependency that is also linked. Once installed, a static library asks for it by its name.
function(tenure_use_library target name header library debian_package)
  tenure_use_headers(${target} ${name} ${header} ${debian_package})
  find_library(TENURE_${name}_LIBRARY NAMES ${library} lib${library} lib${library}_imp REQUIRED)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${TENURE_${name}_LIBRARY}> $<INSTALL_INTERFACE:${library}>)
endfunction()
