cmake_minimum_required(VERSION 4.4)
project(clscope VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "clscope needs GCC 16. ./dev installs it.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -pthread)
add_compile_definitions(CLSCOPE_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=300)
add_link_options(-Wl,--gc-sections -pthread)
# Debian's C++ runtime is older than the compiler's, and some drivers bring a third.
add_link_options(-static-libstdc++ -static-libgcc)
include_directories(${PROJECT_SOURCE_DIR})

if(CLSCOPE_PLATFORM)
  include(cmake/device.cmake)
  return()
endif()

# The libraries that use another runtime must not see ours.
add_link_options(-Wl,--exclude-libs=libstdc++.a:libgcc_eh.a)

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(PNG REQUIRED)
include(cmake/llvm.cmake)
include(cmake/layers.cmake)

add_subdirectory(protocol)
add_subdirectory(analyzers)
add_subdirectory(server)
add_subdirectory(tests EXCLUDE_FROM_ALL)
include(cmake/install.cmake)

add_library(tidy-own-code MODULE EXCLUDE_FROM_ALL tools/tidy/own_code.cpp)
target_include_directories(tidy-own-code SYSTEM PRIVATE /usr/lib/llvm-22/include)
