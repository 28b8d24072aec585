find_package(SQLite3 3.40 REQUIRED)

set(SCENE_SCHEMA_SQL "")
foreach(part tables import)
  set(path ${PROJECT_SOURCE_DIR}/sql/${part}.sql)
  file(READ ${path} text)
  string(APPEND SCENE_SCHEMA_SQL "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
configure_file(schema_sql.h.in schema_sql.h @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(scene MODULE ${sources})
set_target_properties(scene PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(scene PRIVATE ${PROJECT_BINARY_DIR} ${SQLite3_INCLUDE_DIRS})
target_compile_definitions(scene PRIVATE SCENE_VERSION="${PROJECT_VERSION}")
target_link_libraries(scene PRIVATE scene_core)
# nodelete: libraries that we load keep thread-local state, which must outlive a closed connection.
target_link_options(scene PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:-z,defs)
