# A user's project: it fetches seqshoal from GIT_URL, or else finds an installed one. See test_install.py.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(seqshoal GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG} SOURCE_DIR ${CMAKE_BINARY_DIR}/../seqshoal)
  FetchContent_MakeAvailable(seqshoal)
else()
  find_package(seqshoal 1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE seqshoal::seqshoal)
