include(CMakeDependentOption)

# As a subproject, only the library is built unless the parent asks for more.
option(TENURE_BUILD_JSON "Build tenure::json (needs simdjson)" ${PROJECT_IS_TOP_LEVEL})
option(TENURE_BUILD_CRYPTO "Build tenure::crypto (needs libsodium; the command, C and Python imply it)" ${PROJECT_IS_TOP_LEVEL})
option(TENURE_BUILD_REPLICATION "Build tenure::replication (needs libcurl, pugixml, libsodium and zstd; the command implies it)"
       ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(TENURE_BUILD_SQL "Build the extension for SQLite (needs its headers)" ${PROJECT_IS_TOP_LEVEL}
                       TENURE_BUILD_JSON OFF)
cmake_dependent_option(TENURE_BUILD_CLI "Build the tenure command (needs CLI11, SQLite and libcsv)" ${PROJECT_IS_TOP_LEVEL}
                       TENURE_BUILD_JSON OFF)
cmake_dependent_option(TENURE_BUILD_C "Build the library for C" ${PROJECT_IS_TOP_LEVEL} TENURE_BUILD_JSON OFF)
option(TENURE_BUILD_PYTHON "Build the package for Python (needs its headers)" OFF)
option(TENURE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TENURE_BUILD_BENCH "Build the benchmark (needs SQLite, LMDB, RocksDB, cereal, simdjson and CLI11)" OFF)
option(TENURE_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(TENURE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests (needs GoogleTest and RapidCheck)" ON)
  option(BUILD_SHARED_LIBS "Build shared libraries in place of static ones" OFF)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(NOT CMAKE_BUILD_TYPE AND NOT multi_config)
    set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
  endif()
endif()
