# Builds only what goes to a target, for the platform CLSCOPE_PLATFORM, and leaves it where the
# server of the default preset looks for it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/build/bin/targets/${CLSCOPE_PLATFORM})
add_link_options(-s)
add_compile_options(-g0 -fvisibility-inlines-hidden)
add_compile_definitions(FMT_HEADER_ONLY _FILE_OFFSET_BITS=64)
set(CMAKE_UNITY_BUILD ON)

# These libraries are only headers. They are linked into a folder of their own, since this
# machine's C library lies beside them.
set(headers ${CMAKE_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(library boost CL fmt nlohmann)
  find_file(${library}_HEADERS ${library} PATHS /usr/include /usr/local/include REQUIRED
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  file(CREATE_LINK ${${library}_HEADERS} ${headers}/${library} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers})
foreach(library Boost::headers fmt::fmt-header-only nlohmann_json::nlohmann_json)
  add_library(${library} INTERFACE IMPORTED)
endforeach()

add_subdirectory(server/agent)
add_subdirectory(server/tracer)
