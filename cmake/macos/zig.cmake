# The toolchain file for a cross build with zig. scripts/check-macos uses it.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos.13.0 -fno-sanitize=undefined)
# `zig c++` would spend a minute compiling libc++, which no source of shaderd includes.
set(CMAKE_CXX_COMPILER ${CMAKE_C_COMPILER})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
# CMake requires this tool, but runs it only to install.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")

set(CMAKE_FIND_ROOT_PATH "${SHADERC_ROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
