# Compiles a target's sources as one, since each would instantiate the same templates again. With
# this prefix, Clang's analyzer looks at the sources that the one file includes.
function(compile_as_one target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 UNITY_BUILD_FILENAME_PREFIX UnifiedSource_)
endfunction()

# scene_layer(FOLDER USES layer...) makes a target of one folder's sources, without its subfolders.
# It can include only its own headers and those of the layers that it uses: the build folder has a
# tree of links for each layer, and no target gets the root of the sources. The calling scope gets
# each layer's objects in `layer_objects`, and its target of headers in `layer_headers`.
function(scene_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  string(REPLACE / _ name "scene_${folder}")
  string(REPLACE / _ used "${layer_USES}")
  list(TRANSFORM used PREPEND scene_)

  # Highway's kernels include their own source file, once for each kind of processor.
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.h ${folder}/*.cc)
  set(tree ${PROJECT_BINARY_DIR}/layers/${name})
  file(REMOVE_RECURSE ${tree})
  foreach(file ${files})
    cmake_path(GET file PARENT_PATH parent)
    file(MAKE_DIRECTORY ${tree}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${file} ${tree}/${file} SYMBOLIC)
  endforeach()
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${tree})
  target_link_libraries(${name} INTERFACE ${used})
  set(layer_headers ${layer_headers} ${name} PARENT_SCOPE)

  list(FILTER files INCLUDE REGEX "[.]cc$")
  if(files)
    list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
    add_library(${name}_objects OBJECT ${files})
    target_link_libraries(${name}_objects PRIVATE ${name})
    target_precompile_headers(${name}_objects REUSE_FROM scene_precompiled)
    compile_as_one(${name}_objects)
    set(layer_objects ${layer_objects} $<TARGET_OBJECTS:${name}_objects> PARENT_SCOPE)
  endif()
endfunction()
