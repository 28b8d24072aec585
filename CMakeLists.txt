cmake_minimum_required(VERSION 4.4)
project(scene VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "SQLite extension that labels and audits annotated image corpora")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "sqlite-scene needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, and use a new build folder.")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Or else packaging would build every test first.
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
add_compile_options(-Wall -Wextra -fno-math-errno -ffunction-sections -fdata-sections)

option(SCENE_TESTS "Build the tests" OFF)
option(SCENE_BENCHMARKS "Build the benchmark against VLFeat and FAISS" OFF)

# The shared libraries that we need, by their names in pkg-config.
set(SCENE_MODULES lept libexif libhwy libpng libturbojpeg libxxhash pugixml tbb yaml-cpp zlib)

add_subdirectory(core)
add_subdirectory(extension)
add_subdirectory(extension/packaging)
if(SCENE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # Programs that link the static library.
  add_executable(review samples/review_app/review.cc)
  add_executable(timed_host tests/benchmarks/timed_host.cc)
  foreach(program review timed_host)
    target_link_libraries(${program} PRIVATE scene::static sqlite3)
  endforeach()
endif()
