# Warnings for a target of this project. They never reach a target that links it.
function(tenure_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${TENURE_WERROR}>:-Werror>)
  # When it optimises, GCC raises these falsely inside its own std::optional, std::string and std::vector.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized -Wno-restrict -Wno-stringop-overread)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
endfunction()

# A library that programs link as tenure::NAME. Its sources see the private headers in src/.
function(tenure_library target name)
  add_library(${target})
  add_library(tenure::${name} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                       PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY XXH_INLINE_ALL _FILE_OFFSET_BITS=64)
  # A parent project's flags reach these sources too, and NaNs and infinities are data here.
  target_compile_options(${target} PRIVATE -fno-fast-math)
  # A new kind must not pass any switch unnoticed, not even one that has a default.
  target_compile_options(${target} PRIVATE -Werror=switch-enum)
  # Position-independent so that the static library can go into a plugin, without giving up inlining for it.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  tenure_warnings(${target})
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
  find_library(TENURE_${name}_LIBRARY ${library} REQUIRED)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${TENURE_${name}_LIBRARY}> $<INSTALL_INTERFACE:${library}>)
endfunction()
