# Installs the library, the headers, and the files that find_package and pkg-config read. Those name
# everything relative to themselves, so the prefix may be chosen at install time or moved later.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY "${fork_union_INCLUDE_DIR}/" TYPE INCLUDE)
if(import_file)
  install(PROGRAMS "${library}" TYPE BIN)
  install(FILES "${fork_union_LIBRARY_DIR}/${import_file}" TYPE LIB)
else()
  install(FILES "${library}" TYPE LIB)
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/fork_union")
set(package "${PROJECT_BINARY_DIR}/package/fork_union")
configure_package_config_file(cmake/fork_union-config.cmake.in "${package}-config.cmake"
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file("${package}-config-version.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${package}-config.cmake" "${package}-config-version.cmake"
              "${PROJECT_BINARY_DIR}/fork_union-targets.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH include_from_library "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " system_flags)
configure_file(cmake/fork_union.pc.in "${package}.pc" @ONLY)
install(FILES "${package}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
