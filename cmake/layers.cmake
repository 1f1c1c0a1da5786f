# add_layer(NAME PRECOMPILED PATTERN...) makes an object library of the matching sources. Objects,
# not archives, because commands and checks register themselves and nothing else refers to them.
function(add_layer name precompiled)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_sources(${name} INTERFACE $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${name} PUBLIC ${precompiled})
  target_precompile_headers(${name} REUSE_FROM ${precompiled})

  # GCC spends seconds in every file on the templates of the same headers, so a folder's files are
  # compiled eight at a time. Their private names must therefore differ.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    math(EXPR batch "(${seen_${folder}} + 0) / 8")
    math(EXPR seen_${folder} "${seen_${folder}} + 1")
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder}${batch})
  endforeach()
endfunction()

function(add_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PUBLIC Boost::headers fmt::fmt)
  target_precompile_headers(${name} PRIVATE <algorithm> <filesystem> <functional> <map> <optional>
                            <set> <boost/describe.hpp> <fmt/format.h> <fmt/ranges.h> ${ARGN})
endfunction()

add_precompiled(with-json <chrono> <condition_variable> <thread> <nlohmann/json.hpp>)
target_link_libraries(with-json PUBLIC nlohmann_json::nlohmann_json)

add_precompiled(with-clang
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/RecursiveASTVisitor.h>
  <clang/Frontend/CompilerInstance.h> <clang/Frontend/FrontendAction.h> <clang/Lex/Preprocessor.h>
  <llvm/Analysis/LoopInfo.h> <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
target_link_libraries(with-clang PUBLIC clang)
