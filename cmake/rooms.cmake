# Builds src/NAME as one library. A room's headers are reached through a link in a folder of its
# own, so a file that includes a room it does not build on fails to compile.
function(snug_room name)
  cmake_parse_arguments(ARG "" "" "BUILDS_ON;LIBRARIES" ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(snug_${name} STATIC ${sources})

  set(door ${PROJECT_BINARY_DIR}/rooms/${name})
  file(MAKE_DIRECTORY ${door})
  file(CREATE_LINK ${folder} ${door}/${name} SYMBOLIC)
  target_include_directories(snug_${name} PUBLIC ${door})

  list(TRANSFORM ARG_BUILDS_ON PREPEND snug_)
  target_link_libraries(snug_${name} PUBLIC ${ARG_BUILDS_ON} PRIVATE ${ARG_LIBRARIES})
endfunction()

# Lets a room take data/FILE as a string literal, with #include "data/FILE.inc".
function(snug_embed room file)
  set(source ${PROJECT_SOURCE_DIR}/data/${file})
  set(door ${PROJECT_BINARY_DIR}/embedded/${room})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${door}/data/${file}.inc CONTENT "R\"data(@text@)data\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  target_include_directories(snug_${room} PRIVATE ${door})
endfunction()
