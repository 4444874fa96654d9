# Parsing the standard library is over a third of each file's compile time, so it is done once.
# The linter's build goes without, which catches a missing include.
file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cc)
target_link_libraries(common_headers PRIVATE fmt::fmt)
target_precompile_headers(
  common_headers PRIVATE <algorithm> <cmath> <functional> <map> <memory> <optional> <set> <span>
  <string> <variant> <vector> <fmt/format.h>)

# Builds src/NAME as one library. A room's headers are reached through a link in a folder of its
# own, so a file that includes a room it does not build on fails to compile.
function(snug_room name)
  cmake_parse_arguments(ARG "" "" "BUILDS_ON;LIBRARIES" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(snug_${name} STATIC ${sources})
  target_precompile_headers(snug_${name} REUSE_FROM common_headers)

  set(door ${PROJECT_BINARY_DIR}/rooms/${name})
  file(MAKE_DIRECTORY ${door})
  file(CREATE_LINK ${folder} ${door}/${name} SYMBOLIC)
  target_include_directories(snug_${name} PUBLIC ${door})

  list(TRANSFORM ARG_BUILDS_ON PREPEND snug_)
  target_link_libraries(snug_${name} PUBLIC ${ARG_BUILDS_ON} PRIVATE ${ARG_LIBRARIES})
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
