# The layout of the .deb and of the archive. Nothing in it knows the prefix, so it can be moved.
set(programs lib/clscope)
set(bundled ${programs}/bundled)

install(TARGETS clscope clscope-worker clscope-agent clscope-trace DESTINATION ${programs})
install(DIRECTORY ${CMAKE_BINARY_DIR}/bin/targets DESTINATION ${programs} USE_SOURCE_PERMISSIONS)
file(CREATE_LINK ../${programs}/clscope ${CMAKE_BINARY_DIR}/clscope-link SYMBOLIC)
install(FILES ${CMAKE_BINARY_DIR}/clscope-link DESTINATION bin RENAME clscope)

# These must be of the LLVM that is linked into the worker. See analyzers/frontend/bundled.h.
install(DIRECTORY ${LLVM_PREFIX}/lib/clang/19/include DESTINATION ${bundled} FILES_MATCHING
        REGEX "include/(opencl-c|std|__std|float|limits|iso646)[^/]*\\.h$"
        REGEX "include/[^.]*$" EXCLUDE)
install(FILES /usr/lib/clc/amdgcn--amdhsa.bc /usr/lib/clc/nvptx64--nvidiacl.bc
        DESTINATION ${bundled})

# The archive adds shared libraries there. Unlike a RUNPATH, an RPATH also serves their own needs.
# Built without it, the programs would have an empty one, which means the current folder.
foreach(program clscope clscope-worker)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH "$ORIGIN/bundled"
                        BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${program} PRIVATE -Wl,--disable-new-dtags)
endforeach()

install(DIRECTORY docs examples DESTINATION share/doc/clscope USE_SOURCE_PERMISSIONS)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/clscope)
install(DIRECTORY protocol/schema DESTINATION share/clscope)
