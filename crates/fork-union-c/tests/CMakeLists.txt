# The tests of the C and C++ interfaces: cargo xtask ci cpp
enable_language(CXX)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
# Compilers keep quiet about system headers, which those of an imported target would be.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
if(MSVC)
  add_compile_options(/W4 /WX)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Werror
                      $<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast>)
endif()

# Any further arguments are options for both the compiler and the linker.
function(fork_union_test name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fork_union::fork_union Threads::Threads)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

fork_union_test(c c_api.c)
fork_union_test(cpp cpp_api.cpp)
# The header goes into other people's programs, which may be on an older standard.
fork_union_test(cpp17 cpp_api.cpp)
set_target_properties(cpp17 PROPERTIES CXX_STANDARD 17)
if(MSVC)
  return()
endif()
fork_union_test(cpp_without_exceptions cpp_api.cpp -fno-exceptions -fno-rtti)
set(sanitizers -g -fsanitize=address,undefined -fno-sanitize-recover=all)
fork_union_test(c_sanitized c_api.c ${sanitizers})
fork_union_test(cpp_sanitized cpp_api.cpp ${sanitizers})

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/${library_type}/prefix")
add_test(NAME install
  COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}" --config "$<CONFIG>")
add_test(NAME installed
  COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/installed" "${prefix}/../build"
          --build-generator "${CMAKE_GENERATOR}" --build-options "-DCMAKE_PREFIX_PATH=${prefix}"
          --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error)
set_tests_properties(install PROPERTIES FIXTURES_SETUP prefix)
set_tests_properties(installed PROPERTIES FIXTURES_REQUIRED prefix)
