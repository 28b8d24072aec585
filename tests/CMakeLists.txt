find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cc)
include_directories(${PROJECT_SOURCE_DIR})
add_executable(core_tests ${sources})
target_link_libraries(core_tests PRIVATE scene_core GTest::gmock_main)
get_target_property(headers scene_precompiled PRECOMPILE_HEADERS)
target_precompile_headers(core_tests PRIVATE ${headers} <gmock/gmock.h>)
compile_as_one(core_tests)
# The time goes into compiling the tests, and not into their own code.
target_compile_options(core_tests PRIVATE -O1)
add_test(NAME core COMMAND core_tests --gtest_brief=1)

# The distribution's Python, because others often cannot load SQLite extensions.
find_program(SCENE_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME sql COMMAND ${SCENE_PYTHON} -B -m pytest -q -n 2 --dist loadfile --durations 8 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(sql PROPERTIES ENVIRONMENT SCENE_LIBRARY=$<TARGET_FILE:scene>)

# Only for Clang. tests/stress.py builds and runs it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cc)
set_target_properties(fuzzer PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(fuzzer PRIVATE scene_core sqlite3)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

if(SCENE_BENCHMARKS)
  find_package(OpenMP REQUIRED)
  find_library(FAISS faiss REQUIRED)
  find_library(OPENBLAS openblas REQUIRED)
  find_library(VLFEAT vl REQUIRED)
  add_executable(kernels_benchmark benchmarks/kernels.cc)
  target_link_libraries(kernels_benchmark PRIVATE
    scene_core ${FAISS} ${OPENBLAS} ${VLFEAT} OpenMP::OpenMP_CXX)
endif()
