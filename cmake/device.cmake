# Builds only what goes to a target, for the platform CLSCOPE_PLATFORM, and leaves it where the
# server of the default preset looks for it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/build/bin/targets/${CLSCOPE_PLATFORM})
add_link_options(-s)
add_compile_options(-g0 -fvisibility-inlines-hidden)
add_compile_definitions(FMT_HEADER_ONLY _FILE_OFFSET_BITS=64)
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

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
# Most of the time goes on the same headers and templates, so this is three times as fast.
set_target_properties(clscope-agent PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# In one file, the first to include OpenCL's headers decides what they call deprecated.
target_compile_options(clscope-agent PRIVATE -Wno-deprecated-declarations)
