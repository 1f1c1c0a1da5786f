add_layer(analyzers with-clang *.cpp)
target_link_libraries(analyzers PUBLIC clang-archives z3)
set_property(SOURCE frontend/compile.cpp PROPERTY COMPILE_DEFINITIONS
             CLANG_RESOURCE_DIR="${LLVM_PREFIX}/lib/clang/19")
