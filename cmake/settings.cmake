option(TENURE_WERROR "Treat warnings as errors" OFF)

# Warnings for a target of this project. They never reach a target that links it.
function(tenure_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${TENURE_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
endfunction()
