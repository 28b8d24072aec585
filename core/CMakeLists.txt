find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SCENE_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL ${SCENE_MODULES})

# Static, so that a host's own OpenCV and ours never meet. Debian's CMake files for OpenCV come only
# with all of its modules.
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE libopencv_core.a REQUIRED)
find_library(OPENCV_IMGPROC libopencv_imgproc.a REQUIRED)

foreach(part page.html page.css page.js views.js)
  file(READ report/${part} SCENE_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${part})
endforeach()
configure_file(report/report_page.h.in report_page.h @ONLY)
set_source_files_properties(report/report.cc PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_library(scene_libraries INTERFACE)
target_include_directories(scene_libraries SYSTEM INTERFACE ${OPENCV_INCLUDE_DIR})
# Highway builds its VNNI code only on request. Machines without SSE4 get the portable code.
target_compile_definitions(scene_libraries INTERFACE HWY_WANT_AVX3_DL HWY_DISABLED_TARGETS=HWY_SSSE3)
target_link_libraries(scene_libraries INTERFACE
  Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads
  ${OPENCV_IMGPROC} ${OPENCV_CORE} PkgConfig::SCENE_LIBRARIES ${CMAKE_DL_LIBS})

# Most sources parse these, which takes longer than their own code.
file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_library(scene_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
target_link_libraries(scene_precompiled PRIVATE scene_libraries)
set(headers algorithm array charconv cmath filesystem functional map memory numeric optional set
  span sstream string unordered_map vector Eigen/Core nlohmann/json.hpp opencv2/core.hpp)
list(TRANSFORM headers REPLACE .+ <\\0>)
target_precompile_headers(scene_precompiled PRIVATE ${headers})

include(layers.cmake)
scene_layer(base USES libraries)
scene_layer(kernels USES base)
# Highway's macros serve one file at a time.
set_target_properties(scene_kernels_objects PROPERTIES UNITY_BUILD OFF)
scene_layer(archive USES base)
scene_layer(imaging USES base)
scene_layer(learning USES archive kernels)
scene_layer(topics USES learning)
scene_layer(corpus USES archive imaging)
scene_layer(formats USES corpus)
scene_layer(formats/read USES formats)
scene_layer(formats/write USES formats)
scene_layer(merge USES formats/read)
scene_layer(patch USES formats/write merge)
scene_layer(features USES corpus learning)
scene_layer(features/classic USES features)
scene_layer(features/words USES features/classic topics)
scene_layer(features/backbone USES features)
scene_layer(features/groups USES features/words)
scene_layer(models/counts USES topics)
scene_layer(models/tagger USES features/backbone features/groups models/counts)
scene_layer(models/regions USES features/backbone features/classic topics)
scene_layer(models/locator USES features/backbone)
scene_layer(models/critic USES models/locator)
scene_layer(models/detection USES models/locator models/regions)
scene_layer(models/presence USES models/detection)
scene_layer(models/norms USES corpus learning)
scene_layer(models/vsim USES features/groups models/critic models/norms models/presence)
scene_layer(audit USES features/groups)
scene_layer(evaluation USES corpus learning)
scene_layer(report USES audit models/vsim)

add_library(scene_core STATIC ${layer_objects})
target_link_libraries(scene_core PUBLIC ${layer_headers})

# Debian's OpenCV refers to LAPACK and OpenGL, from parts that we never call. Linking them would
# load a dozen libraries into the host, and OpenBLAS starts threads as it loads.
set(flags --gc-sections --as-needed)
foreach(symbol
    cblas_cgemm cblas_dgemm cblas_sgemm cblas_zgemm glXGetProcAddressARB
    dgels_ dgeqrf_ dgesdd_ dgesv_ dgetrf_ dposv_ dpotrf_
    sgels_ sgeqrf_ sgesdd_ sgesv_ sgetrf_ sposv_ spotrf_)
  list(APPEND flags --defsym=${symbol}=scene_unlinked_backend)
endforeach()
set(SCENE_LINKER_FLAGS ${flags} PARENT_SCOPE)
list(TRANSFORM flags PREPEND LINKER:)
target_link_options(scene_core PUBLIC ${flags})
