# Links neither Clang nor OpenCL: it starts in a millisecond, and neither can bring it down.
add_layer(server with-json analysis/*.cpp commands/*.cpp compare/*.cpp launch/*.cpp lsp/*.cpp
          observe/*.cpp process/*.cpp roofline/*.cpp targets/*.cpp trace/*.cpp tune/*.cpp
          workspace/*.cpp)
target_link_libraries(server PUBLIC protocol PNG::PNG xxhash)

add_layer(cli with-json cli/*.cpp)
add_executable(clscope)
target_link_libraries(clscope PRIVATE cli server)

add_layer(worker with-json worker/*.cpp)
set_property(SOURCE worker/limits.cpp PROPERTY COMPILE_OPTIONS -isystem ${LLVM_PREFIX}/include)
add_executable(clscope-worker)
target_link_libraries(clscope-worker PRIVATE worker protocol analyzers)

add_subdirectory(agent)
add_subdirectory(report)
add_subdirectory(analysis)
add_subdirectory(tracer)
