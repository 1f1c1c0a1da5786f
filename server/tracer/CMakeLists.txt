# Loaded into other people's programs, on boards too: it needs only the C library, and shows them
# nothing but OpenCL's functions and dlsym.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clscope-trace MODULE ${sources})
set_target_properties(clscope-trace PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD OFF
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
target_compile_definitions(clscope-trace PRIVATE _FILE_OFFSET_BITS=64)
target_compile_options(clscope-trace PRIVATE -O2 -fno-exceptions -funwind-tables -fno-sanitize=all)
target_link_options(clscope-trace PRIVATE -fno-sanitize=all -Wl,-Bsymbolic,-z,nodelete,--no-undefined
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
target_link_libraries(clscope-trace PRIVATE Boost::headers ${CMAKE_DL_LIBS})
