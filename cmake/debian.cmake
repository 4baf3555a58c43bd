# One package for each install component, so that the library pulls in nothing that only an add-on needs.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Tenure project")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Version 1.0 was one package.
set(CPACK_DEBIAN_PACKAGE_BREAKS "tenure (<< 1.1)")
set(CPACK_DEBIAN_PACKAGE_REPLACES "tenure (<< 1.1)")

macro(tenure_debian_package component name description depends)
  set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${component}_DESCRIPTION ${description})
  set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS ${depends})
endmacro()

set(core "libtenure-dev (= ${PROJECT_VERSION})")
tenure_debian_package(CORE libtenure-dev "The C++20 library, its headers and its manual." "")
tenure_debian_package(JSON libtenure-json-dev "JSON for the C++ library." "${core}, libsimdjson-dev")
tenure_debian_package(CRYPTO libtenure-crypto-dev "Encryption for the C++ library." "${core}, libsodium-dev")
tenure_debian_package(REPLICATION libtenure-replication-dev "Continuous backup for the C++ library."
                      "${core}, libcurl4-openssl-dev | libcurl-dev, libpugixml-dev, libsodium-dev, libzstd-dev")
tenure_debian_package(C libtenure-c-dev "The library for C." "${core}")
tenure_debian_package(COMMAND tenure "The command, which reads, edits and checks files, and the extension for SQLite." "")
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION database)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SUGGESTS libtenure-dev)
include(CPack)
