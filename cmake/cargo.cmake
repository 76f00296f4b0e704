# Has Cargo build the library, as the target `fork_union_cargo`. Sets:
#
#   library_type       STATIC or SHARED
#   library_file       the file's name, and `import_file` that of a DLL's import library
#   system_libraries   what a program that links the static library also needs
#   fork_union_LIBRARY_DIR, fork_union_RUNTIME_DIR   where the files go

find_program(FORK_UNION_CARGO cargo PATHS ENV CARGO_HOME "$ENV{HOME}/.cargo" "$ENV{USERPROFILE}/.cargo"
             PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH DOC "The Cargo that builds Fork Union")
execute_process(COMMAND "${FORK_UNION_CARGO}" --version WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE cargo_version)
string(REGEX MATCH "[0-9]+\\.[0-9]+" cargo_version "${cargo_version}")
file(STRINGS Cargo.toml rust_version REGEX "^rust-version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" rust_version "${rust_version}")
if(NOT cargo_version)
  message(FATAL_ERROR "Fork Union's scheduler is written in Rust, and no working Cargo was found. "
    "Install Rust ${rust_version} or later from https://rustup.rs, or set FORK_UNION_CARGO to Cargo's path.")
elseif(cargo_version VERSION_LESS rust_version)
  message(FATAL_ERROR "Fork Union needs Rust ${rust_version} or later, but ${FORK_UNION_CARGO} is "
    "${cargo_version}. Run `rustup update`, or set FORK_UNION_CARGO to a newer Cargo's path.")
endif()

get_filename_component(toolchain "${FORK_UNION_CARGO}" DIRECTORY)
find_program(rustc rustc HINTS "${toolchain}" NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
if(FORK_UNION_RUST_TARGET)
  set(target "${FORK_UNION_RUST_TARGET}")
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "To cross-compile Fork Union, set FORK_UNION_RUST_TARGET to Rust's name for the "
    "target, such as aarch64-unknown-linux-gnu.")
else()
  execute_process(COMMAND "${rustc}" --print host-tuple WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  OUTPUT_VARIABLE target OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

# An empty library shows what Rust's standard one needs from the system, and that the target is installed.
set(probe "${PROJECT_BINARY_DIR}/probe")
file(WRITE "${probe}.rs" "")
execute_process(
  COMMAND "${rustc}" "${probe}.rs" -o "${probe}.a" --target "${target}" --crate-type staticlib
          --print "native-static-libs=${probe}.txt"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE failed ERROR_VARIABLE complaint)
if(failed)
  message(FATAL_ERROR "Rust cannot build Fork Union for ${target}:\n${complaint}")
endif()
file(READ "${probe}.txt" system_libraries)
file(REMOVE "${probe}.rs" "${probe}.a" "${probe}.txt")
string(REGEX MATCHALL "[^ \r\n]+" system_libraries "${system_libraries}")
# The C compiler adds its own runtime, in the form that suits the link.
list(FILTER system_libraries EXCLUDE REGEX "^(-lc|-lgcc_s|-lSystem|/defaultlib:.*)$")

set(import_file "")
set(rustc_options "")
if(BUILD_SHARED_LIBS)
  set(library_type SHARED)
  set(crate_type cdylib)
  set(lto true)
  set(system_libraries "")
  set(library_file "${CMAKE_SHARED_LIBRARY_PREFIX}fork_union_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  if(WIN32)
    set(library_file fork_union_c.dll)
    set(import_file "${CMAKE_STATIC_LIBRARY_PREFIX}fork_union_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  elseif(APPLE)
    set(rustc_options "-Clink-arg=-Wl,-install_name,@rpath/${library_file}")
  else()
    # The global pool's threads never end, so `dlclose` must leave their code in place.
    set(rustc_options "-Clink-arg=-Wl,-soname,${library_file},-z,nodelete")
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT MSVC)
    list(APPEND rustc_options "-Clinker=${CMAKE_C_COMPILER}")
  endif()
else()
  set(library_type STATIC)
  set(crate_type staticlib)
  # Merged into this library, Rust's standard one would clash with that of any other Rust archive.
  set(lto false)
  set(library_file "${CMAKE_STATIC_LIBRARY_PREFIX}fork_union_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
endif()

set(fork_union_LIBRARY_DIR "${PROJECT_BINARY_DIR}/cargo/${target}/release")
set(fork_union_RUNTIME_DIR "${fork_union_LIBRARY_DIR}")
set(library "${fork_union_LIBRARY_DIR}/${library_file}")
get_filename_component(stem "${library_file}" NAME_WE)
set(byproducts "")
if(import_file)
  set(byproducts "${fork_union_LIBRARY_DIR}/${import_file}")
endif()

# Optimized in every configuration, like any installed library. Make's job server does not reach
# custom commands, and Cargo would warn of that.
add_custom_command(
  OUTPUT "${library}"
  BYPRODUCTS ${byproducts}
  COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS
          "RUSTC=${rustc}" CARGO_PROFILE_RELEASE_LTO=${lto}
          "${FORK_UNION_CARGO}" rustc --locked --release --package fork-union-c --crate-type ${crate_type}
          --target "${target}" --target-dir "${PROJECT_BINARY_DIR}/cargo" -- ${rustc_options}
  COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${library}"
  DEPENDS "${PROJECT_SOURCE_DIR}/Cargo.lock"
  DEPFILE "${fork_union_LIBRARY_DIR}/${stem}.d"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building ${library_file} with Cargo"
  USES_TERMINAL VERBATIM)
add_custom_target(fork_union_cargo ALL DEPENDS "${library}")
