# Debian's ClangConfig.cmake insists on every Clang tool being installed, so ask llvm-config.
find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE)

add_library(clang INTERFACE)
target_include_directories(clang SYSTEM INTERFACE ${LLVM_PREFIX}/include)
target_link_libraries(clang INTERFACE ${LLVM_PREFIX}/lib/libclang-cpp.so
                                      ${LLVM_PREFIX}/lib/libLLVM.so)
