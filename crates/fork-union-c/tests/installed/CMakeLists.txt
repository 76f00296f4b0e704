# A project in plain C that finds the installed library in both ways.
cmake_minimum_required(VERSION 4.4)
project(installed LANGUAGES C)
set(CMAKE_C_STANDARD 23)
enable_testing()

find_package(fork_union REQUIRED)
add_executable(by_find_package ../c_api.c)
target_link_libraries(by_find_package PRIVATE fork_union::fork_union)
add_test(NAME by_find_package COMMAND by_find_package)

find_package(PkgConfig REQUIRED)
pkg_check_modules(FROM_PC REQUIRED IMPORTED_TARGET fork_union)
add_executable(by_pkg_config ../c_api.c)
target_link_libraries(by_pkg_config PRIVATE PkgConfig::FROM_PC)
add_test(NAME by_pkg_config COMMAND by_pkg_config)
