# The system's libraries, as PkgConfig::NAME.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A prefix that is named for its shaderc may hold its own copies of these. Do not mix them in.
set(PKG_CONFIG_USE_CMAKE_PREFIX_PATH OFF)
foreach(library libuv sqlite3 libxxhash libzstd yaml-0.1 jansson expat libcurl libmicrohttpd hiredis
                libcrypto libsystemd)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

if(NOT SHADERD_SANITIZE)
  find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
  find_path(MIMALLOC_INCLUDE_DIR mimalloc.h PATH_SUFFIXES mimalloc REQUIRED)
endif()
