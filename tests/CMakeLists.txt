find_package(GTest REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE fuzz-targets server analyzers GTest::gmock_main rapidcheck)

add_library(fuzz-targets STATIC fuzz/targets.cpp)
target_link_libraries(fuzz-targets PUBLIC with-json)

# Links only under the preset asan.
add_executable(fuzz fuzz/main.cpp)
target_link_libraries(fuzz PRIVATE fuzz-targets server protocol)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

foreach(target unit-tests fuzz-targets fuzz)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(CLSCOPE_ASAN)
  # What guides the fuzzer. The rest of the suite can run on the same objects.
  set(parsers protocol/channel protocol/codec protocol/json server/launch/data
      server/launch/images server/launch/literal server/launch/npy server/launch/scalars
      server/targets/build_log server/trace/log server/tune/expression server/workspace/config
      server/workspace/options server/workspace/run_file)
  list(TRANSFORM parsers REPLACE .+ ${PROJECT_SOURCE_DIR}/\\0.cpp)
  set_property(SOURCE ${parsers} TARGET_DIRECTORY protocol server APPEND PROPERTY COMPILE_OPTIONS
               -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)

  # Kernels crash the agent on purpose. This is built in, so that it holds on a remote target too.
  file(CONFIGURE OUTPUT agent_options.cpp CONTENT [[
    extern "C" const char* __asan_default_options() {
      return "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_leaks=0";
    }]])
  target_sources(clscope-agent PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/agent_options.cpp)
endif()
