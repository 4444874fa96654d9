set(targets chunk.cc hcl.cc quantity.cc remote_read.cc snapshot.cc usage_csv.cc yaml_edit.cc)

if(NOT SNUG_FUZZ)
  # The tests replay the seeds.
  add_library(fuzz_targets OBJECT ${targets} seeds_test.cc)
  set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD ${SNUG_UNITY})
  target_link_libraries(fuzz_targets PRIVATE test_settings PkgConfig::yaml
                                             PkgConfig::zstd Snappy::snappy)
  target_precompile_headers(fuzz_targets REUSE_FROM test_main)
  target_link_libraries(unit_tests PRIVATE fuzz_targets)
  # Never built: it only tells the linter how main.cc compiles.
  add_library(fuzz_main OBJECT EXCLUDE_FROM_ALL main.cc)
  target_link_libraries(fuzz_main PRIVATE snug_rooms)
  return()
endif()

# The linker takes only the parsers and what they call.
add_executable(snug_fuzz main.cc ${targets})
target_link_options(snug_fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(snug_fuzz PRIVATE snug_rooms PkgConfig::yaml PkgConfig::zstd Snappy::snappy)
