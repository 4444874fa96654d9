find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# A wrong include fails to compile. The same header from a room that may use it shows that the
# header is there, and that nothing else is at fault.
function(snug_test_include room header verdict)
  set(doors $<TARGET_PROPERTY:snug_${room},INCLUDE_DIRECTORIES>)
  set(name ${room}_${verdict}_${header})
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only "-I$<JOIN:${doors},;-I>"
                   -include ${header} -x c++ /dev/null)
  if(verdict STREQUAL "cannot_include")
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "No such file|file not found")
  endif()
endfunction()
file(GLOB engine_headers RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/engine/*.h)
list(GET engine_headers 0 engine_header)
snug_test_include(sizing base/text.h can_include)
foreach(header ${engine_header} base/os/files.h)
  snug_test_include(sizing ${header} cannot_include)
  snug_test_include(cli ${header} can_include)
endforeach()

# Helpers that the benchmark shares, so none of them needs GoogleTest.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(test_support SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC snug_rooms PRIVATE PkgConfig::httplib Snappy::snappy)
target_compile_options(test_support PRIVATE -Og)
snug_compile_as_one(test_support)
set_source_files_properties(support/programs.cc PROPERTIES
                            COMPILE_DEFINITIONS SNUG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Test code is compiled far more often than it is slow.
add_library(test_settings INTERFACE)
target_compile_options(test_settings INTERFACE -O0)
target_link_libraries(test_settings INTERFACE test_support GTest::gmock rapidcheck)

add_library(test_main OBJECT main.cc)
target_link_libraries(test_main PUBLIC test_settings)
target_precompile_headers(test_main PRIVATE <gmock/gmock.h> <gtest/gtest.h> <rapidcheck/gtest.h>
                                            <fmt/format.h>)

function(snug_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  target_precompile_headers(${name} REUSE_FROM test_main)
  # Each test file has a namespace of its own, so any of them can be compiled together.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${SNUG_UNITY} UNITY_BUILD_BATCH_SIZE 8)

  # One process a shard, not a test: each process starts its own cluster.
  foreach(shard 0 1)
    add_test(NAME ${name}_${shard} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name}_${shard} PROPERTIES TIMEOUT 2400
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*_test.cc unit/*.cc)
snug_test_program(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE Snappy::snappy ZLIB::ZLIB PkgConfig::zstd)

file(GLOB e2e_sources CONFIGURE_DEPENDS *_test.cc *_fixture.cc)
if(SNUG_SANITIZE)
  # These test the packages, the chart, the docs and a real node, and other tests run the same code.
  list(FILTER e2e_sources EXCLUDE REGEX
       "/(install|make|manual|chart|monitoring|kubelet|chart_kubelet|resize)_test\\.cc$")
endif()
snug_test_program(e2e_tests ${e2e_sources})
target_link_libraries(e2e_tests PRIVATE OpenSSL::Crypto CURL::libcurl)
target_link_libraries(e2e_tests PRIVATE PkgConfig::zstd)
# The longest start first, so that the rest fill the core that is free sooner.
set_tests_properties(e2e_tests_0 e2e_tests_1 PROPERTIES COST 1000)
if(SNUG_SANITIZE)
  # A second browser runs no more of snug's own code.
  set_property(TEST e2e_tests_0 e2e_tests_1 APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-Firefox/*")
else()
  # The only file in the image of the real node's pods.
  add_executable(node_load support/node/load.cc)
  target_link_options(node_load PRIVATE -static)
  add_dependencies(e2e_tests node_load)
endif()
if(TARGET snug)
  add_dependencies(e2e_tests snug)
endif()
