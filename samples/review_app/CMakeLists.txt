# A project of its own, which needs sqlite-scene installed:
#   cmake -S samples/review_app -B build/review_app && cmake --build build/review_app
cmake_minimum_required(VERSION 4.4)
project(review LANGUAGES CXX)

find_package(SQLite3 3.40 REQUIRED)
find_package(scene 0.1 REQUIRED)

add_executable(review review.cc)
target_compile_features(review PRIVATE cxx_std_23)
target_link_libraries(review PRIVATE scene::static SQLite3::SQLite3)
