# Each folder of src/ is a room: one library, which may include only the rooms that it builds on.

# Parsing the standard library is done once.
file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cc)
target_link_libraries(common_headers PRIVATE fmt::fmt)
target_precompile_headers(
  common_headers PRIVATE <algorithm> <cmath> <functional> <map> <memory> <optional> <set> <span>
  <string> <variant> <vector> <fmt/format.h>)

# All rooms, for programs.
add_library(snug_rooms INTERFACE)
target_link_libraries(snug_rooms INTERFACE fmt::fmt)

# A target's files are compiled as one unit, so that they share their templates. Private names must
# therefore differ within it.
function(snug_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SNUG_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# For the release build of these rooms.
function(snug_optimize level)
  if(NOT SNUG_SANITIZE)
    foreach(room ${ARGN})
      target_compile_options(snug_${room} PRIVATE $<$<CONFIG:Release>:${level}>)
    endforeach()
  endif()
endfunction()

# A room's headers are reached through links in a folder of their own, its door. A reader and base
# have a second door, to their top level alone, which holds values and no input or output.
function(snug_make_doors name folder has_io)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/rooms/${name})
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/rooms/${name}/${name} SYMBOLIC)
  set(values ${PROJECT_BINARY_DIR}/rooms/${name}-values)
  file(REMOVE_RECURSE ${values})
  if(NOT has_io)
    file(CREATE_LINK ${name} ${values} SYMBOLIC)
    return()
  endif()
  file(MAKE_DIRECTORY ${values}/${name})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.h)
  foreach(header ${headers})
    file(CREATE_LINK ${folder}/${header} ${values}/${name}/${header} SYMBOLIC)
  endforeach()
endfunction()

# Builds src/PATH as the library snug_NAME. Kubernetes's rules and the jobs get only the doors to
# values, so one that opens a file, a socket or the clock fails to compile.
function(snug_room path)
  cmake_parse_arguments(ARG "" "" "BUILDS_ON;LIBRARIES" ${ARGN})
  cmake_path(GET path FILENAME name)
  set(folder ${PROJECT_SOURCE_DIR}/src/${path})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(snug_${name} STATIC ${sources})
  target_precompile_headers(snug_${name} REUSE_FROM common_headers)
  snug_compile_as_one(snug_${name})

  string(REGEX MATCH "^(base|readers/)" has_io ${path})
  snug_make_doors(${name} ${folder} "${has_io}")
  set(doors ${name})
  foreach(room ${ARG_BUILDS_ON})
    get_target_property(its_doors snug_${room} SNUG_DOORS)
    list(APPEND doors ${its_doors})
    target_link_libraries(snug_${name} INTERFACE snug_${room})
  endforeach()
  list(REMOVE_DUPLICATES doors)
  set_target_properties(snug_${name} PROPERTIES SNUG_DOORS "${doors}")
  list(TRANSFORM doors PREPEND ${PROJECT_BINARY_DIR}/rooms/)
  if(path MATCHES "^(kube|jobs/)")
    list(TRANSFORM doors APPEND -values)
  endif()
  target_include_directories(snug_${name} PRIVATE ${doors})
  target_link_libraries(snug_${name} PRIVATE fmt::fmt ${ARG_LIBRARIES})

  target_include_directories(snug_rooms INTERFACE ${PROJECT_BINARY_DIR}/rooms/${name})
  target_link_libraries(snug_rooms INTERFACE snug_${name})
endfunction()

# Lets a room take these files of a folder, joined, as a string literal, with
# #include "data/NAME.inc". "data/NAME.sha256.inc" is their hash in hex.
function(snug_embed_joined room name folder)
  set(text "")
  foreach(file ${ARGN})
    set(source ${PROJECT_SOURCE_DIR}/${folder}/${file})
    file(READ ${source} part)
    string(APPEND text "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  endforeach()
  string(SHA256 hash "${text}")
  set(door ${PROJECT_BINARY_DIR}/embedded/${room})
  file(CONFIGURE OUTPUT ${door}/data/${name}.inc CONTENT "R\"data(@text@)data\"\n" @ONLY)
  file(CONFIGURE OUTPUT ${door}/data/${name}.sha256.inc CONTENT "\"@hash@\"\n" @ONLY)
  target_include_directories(snug_${room} PRIVATE ${door})
endfunction()

# The same for one file of data/, under its own name.
function(snug_embed room file)
  snug_embed_joined(${room} ${file} data ${file})
endfunction()

# Lists every file of check/rules/ for check to call. Those named come first, in that order.
function(snug_list_rules)
  set(folder ${PROJECT_SOURCE_DIR}/src/jobs/check/rules)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cc)
  list(FILTER files EXCLUDE REGEX "_test\\.cc$")
  list(TRANSFORM files REPLACE "\\.cc$" "")
  list(PREPEND files ${ARGN})
  list(REMOVE_DUPLICATES files)
  list(JOIN files "_rules(), " declared)
  list(JOIN files "_rules, " listed)
  set(door ${PROJECT_BINARY_DIR}/embedded/check)
  file(CONFIGURE OUTPUT ${door}/data/rule_files.inc @ONLY CONTENT
       "std::vector<Rule> @declared@_rules();\nconstexpr std::array kRuleFiles{@listed@_rules};\n")
  target_include_directories(snug_check PRIVATE ${door})
endfunction()
