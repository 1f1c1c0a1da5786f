# Debian's ClangConfig.cmake insists on every Clang tool being installed, so ask llvm-config.
find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE)

add_library(clang INTERFACE)
target_include_directories(clang SYSTEM INTERFACE ${LLVM_PREFIX}/include)

# Relocating the shared libraries would take most of a worker's start, and 15 MB in each. The linker
# takes from these archives only what is used.
file(GLOB archives ${LLVM_PREFIX}/lib/libLLVM*.a)
foreach(part Frontend CodeGen Driver Parse Sema Serialization Analysis AST ASTMatchers APINotes Edit
             Lex Basic Support Format ToolingCore ToolingInclusions Rewrite Index)
  list(APPEND archives ${LLVM_PREFIX}/lib/libclang${part}.a)
endforeach()
add_library(clang-archives INTERFACE)
target_link_libraries(clang-archives INTERFACE ${archives} z zstd)
target_link_options(clang-archives INTERFACE -no-pie)
