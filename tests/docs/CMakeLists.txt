if(CMAKE_CROSSCOMPILING OR NOT TARGET tenure_json OR NOT TARGET tenure_crypto OR NOT TARGET tenure_replication)
  return()
endif()

separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_test(NAME docs_programs
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-programs ${pages} --
          ${CMAKE_CXX_COMPILER} ${flags} -std=c++20 -Wall -Wextra -Werror -Wno-missing-field-initializers
          -I${PROJECT_SOURCE_DIR}/include $<TARGET_FILE:tenure_json> $<TARGET_FILE:tenure_crypto>
          $<TARGET_FILE:tenure_replication> $<TARGET_FILE:tenure> -lsimdjson -lsodium -lcurl -lpugixml -lzstd -pthread
          -Wl,-rpath,$<TARGET_FILE_DIR:tenure>)
set_tests_properties(docs_programs PROPERTIES LABELS compiler)
