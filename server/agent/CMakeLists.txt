# Stands alone, so that it can be copied to a board. It must not load the system's C++ runtime:
# Intel's drivers bring a newer one, and then fail.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/protocol/*.cpp
     ${PROJECT_SOURCE_DIR}/server/trace/hook.cpp)
add_executable(clscope-agent ${sources})
target_precompile_headers(clscope-agent PRIVATE <boost/describe.hpp> <fmt/format.h>
                          <nlohmann/json.hpp>)
target_compile_options(clscope-agent PRIVATE -O1)
target_link_libraries(clscope-agent PRIVATE Boost::headers fmt::fmt-header-only
                      nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
