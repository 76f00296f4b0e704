# The pool for C and C++ projects: see docs/cpp.md. Rust projects do not use this file.
cmake_minimum_required(VERSION 4.4)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(fork_union VERSION ${version} DESCRIPTION "A low-latency fork-join thread pool" LANGUAGES C)

set(FORK_UNION_RUST_TARGET "" CACHE STRING "Rust's name for the target, when it is not this machine")
option(FORK_UNION_BUILD_TESTS "Build the tests of the C and C++ interfaces" OFF)
# A parent project that installs its programs needs a shared library beside them, but not a static one.
if(PROJECT_IS_TOP_LEVEL OR BUILD_SHARED_LIBS)
  set(installs ON)
else()
  set(installs OFF)
endif()
option(FORK_UNION_INSTALL "Install the library, its headers and its package files" ${installs})

set(fork_union_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/crates/fork-union-c/include")
include(cmake/cargo.cmake)

configure_file(cmake/fork_union-targets.cmake.in fork_union-targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/fork_union-targets.cmake")
set_target_properties(fork_union::fork_union fork_union::headers PROPERTIES IMPORTED_GLOBAL ON)
add_dependencies(fork_union::fork_union fork_union_cargo)

if(FORK_UNION_INSTALL)
  include(cmake/install.cmake)
endif()
if(FORK_UNION_BUILD_TESTS)
  enable_testing()
  add_subdirectory(crates/fork-union-c/tests)
endif()
