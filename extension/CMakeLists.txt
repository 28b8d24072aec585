find_package(SQLite3 3.40 REQUIRED)

# Sets a variable to the text of these files of sql/.
function(read_sql variable)
  set(script "")
  foreach(part ${ARGN})
    set(path ${PROJECT_SOURCE_DIR}/sql/${part}.sql)
    file(READ ${path} text)
    string(APPEND script "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(${variable} "${script}" PARENT_SCOPE)
endfunction()
read_sql(Tables tables)
read_sql(Records records)
read_sql(Triggers derived pictures guards history undo import merge removals)
read_sql(Review review decisions rework renames)
read_sql(Migration2Triggers migrations/2-triggers)
read_sql(Migration2Tables migrations/2-tables)
read_sql(Migration2Rows migrations/2-rows)
configure_file(store/schema_sql.h.in schema_sql.h @ONLY)

add_library(scene_sqlite INTERFACE)
target_include_directories(scene_sqlite INTERFACE ${SQLite3_INCLUDE_DIRS})
scene_layer(binding USES base sqlite)
scene_layer(store USES binding core)
scene_layer(functions/shared USES store)
scene_layer(functions USES functions/shared)
set_source_files_properties(store/schema.cc PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(functions/version.cc PROPERTIES
  COMPILE_DEFINITIONS SCENE_VERSION="${PROJECT_VERSION}")

add_library(scene MODULE entry.cc picture_folder.cc progress_hook.cc ${layer_objects})
set_target_properties(scene PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(scene PRIVATE scene_functions)
# nodelete: libraries that we load keep thread-local state, which must outlive a closed connection.
target_link_options(scene PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:-z,defs)

# The static library is the same objects and OpenCV, linked into one object in which only the C
# interface is global. So an app's own OpenCV, BLAS or extensions never meet ours.
set(interface sqlite3_scene_init sqlite3_scene_restricted_init sqlite3_scene_progress
  sqlite3_scene_picture_folder)
list(TRANSFORM interface PREPEND --undefined= OUTPUT_VARIABLE roots)
list(TRANSFORM interface PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)
add_custom_command(OUTPUT sealed.o
  COMMAND ${CMAKE_LINKER} --relocatable --force-group-allocation ${SCENE_LINKER_FLAGS} ${roots}
    -o sealed.o $<TARGET_OBJECTS:scene> ${layer_objects}
    $<TARGET_FILE:scene_core> ${OPENCV_IMGPROC} ${OPENCV_CORE}
  # GCC's unique symbols become local only by way of weak.
  COMMAND ${CMAKE_NM} --defined-only --extern-only --just-symbols sealed.o > defined.txt
  COMMAND ${CMAKE_OBJCOPY} --weaken-symbols=defined.txt sealed.o
  COMMAND ${CMAKE_OBJCOPY} ${kept} --strip-unneeded sealed.o
  DEPENDS scene
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(scene_static STATIC sealed.o)
add_library(scene::static ALIAS scene_static)
set_target_properties(scene_static PROPERTIES
  LINKER_LANGUAGE CXX
  OUTPUT_NAME scene
  EXPORT_NAME static
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/sqlite_scene.h)
target_include_directories(scene_static INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
# SQLite is not among these: the app brings its own.
target_link_libraries(scene_static INTERFACE PkgConfig::SCENE_LIBRARIES stdc++ m)
