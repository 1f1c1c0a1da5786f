# Zig's Clang is the one toolchain that links against glibc 2.17 for all three architectures. $ZIG
# names the program.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${CLSCOPE_PLATFORM})
if(CLSCOPE_PLATFORM STREQUAL armv7)
  set(target -target arm-linux-gnueabihf.2.17 -mcpu=generic+v7a+vfp3d16-neon-d32)
else()
  set(target -target ${CLSCOPE_PLATFORM}-linux-gnu.2.17)
endif()
set(CMAKE_CXX_COMPILER $ENV{ZIG} c++ ${target})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLSCOPE_PLATFORM)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
# Zig builds its C++ library once for each set of these, and CMake's first test links too.
set(CMAKE_CXX_FLAGS_INIT "-O2 -fPIC -s")
