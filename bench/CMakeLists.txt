file(GLOB bench_sources CONFIGURE_DEPENDS *.cc)
add_executable(snug_bench ${bench_sources})
target_include_directories(snug_bench SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(snug_bench PRIVATE test_support Snappy::snappy)
target_compile_options(snug_bench PRIVATE -Og)
snug_compile_as_one(snug_bench)
# Every generated sample passes through these.
set_source_files_properties(chunks.cc usage.cc PROPERTIES COMPILE_OPTIONS -O3)

if(TARGET snug)
  add_dependencies(snug_bench snug)
  # A tiny fleet keeps the benchmark working. It checks answers, never times.
  add_test(NAME bench_runs COMMAND snug_bench --workloads 1 --days 1 --runs 1 --manifests 20
                                              --pods 200 --pools 1 --giant 2 --dead-pods 20000
                                              --refresh-seconds 1 --refreshes 16)
  set_tests_properties(bench_runs PROPERTIES TIMEOUT 600)
  if(NOT DEFINED ENV{CI})
    set_tests_properties(bench_runs PROPERTIES SKIP_REGULAR_EXPRESSION "cannot find")
  endif()
endif()
