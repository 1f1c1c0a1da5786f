# Stands alone, so that it can be copied to a board. It must not load the system's C++ runtime:
# Intel's drivers bring a newer one, and then fail.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/protocol/*.cpp
     ${PROJECT_SOURCE_DIR}/server/trace/hook.cpp)
add_executable(clscope-agent ${sources})
# Most of the time goes on the same headers and templates, so one file is three times as fast.
set_target_properties(clscope-agent PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(clscope-agent PRIVATE CL_USE_DEPRECATED_OPENCL_1_1_APIS
                           CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_compile_options(clscope-agent PRIVATE -O1)
target_link_libraries(clscope-agent PRIVATE Boost::headers fmt::fmt-header-only
                      nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
