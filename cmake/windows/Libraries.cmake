# Windows has no pkg-config, so this finds the same libraries by their files.

find_package(Threads REQUIRED)

function(find_without_pkg_config library header)
  find_path(${library}_INCLUDE_DIRS ${header} PATH_SUFFIXES spirv_cross REQUIRED)
  add_library(PkgConfig::${library} INTERFACE IMPORTED)
  target_include_directories(PkgConfig::${library} INTERFACE "${${library}_INCLUDE_DIRS}")
  if(ARGN)
    find_library(${library}_LIBRARY NAMES ${ARGN} REQUIRED)
    target_link_libraries(PkgConfig::${library} INTERFACE "${${library}_LIBRARY}")
  endif()
endfunction()

find_without_pkg_config(libuv uv.h uv_a uv libuv)
find_without_pkg_config(sqlite3 sqlite3.h sqlite3)
find_without_pkg_config(libxxhash xxhash.h)
find_without_pkg_config(libzstd zstd.h zstd)
find_without_pkg_config(yaml-0.1 yaml.h yaml)
find_without_pkg_config(jansson jansson.h jansson)
find_without_pkg_config(expat expat.h libexpat)
find_without_pkg_config(spirv-cross-c-shared spirv_cross_c.h spirv-cross-c)
find_without_pkg_config(TEAM_CACHE curl/curl.h libcurl)
find_without_pkg_config(libcrypto openssl/sha.h libcrypto)
target_link_libraries(PkgConfig::libuv INTERFACE iphlpapi psapi userenv ws2_32)

# A static SPIRV-Cross, such as vcpkg's, has a library for each part that its C API calls. They are
# linked in the order of their dependencies.
foreach(part cpp hlsl msl reflect glsl util core)
  find_library(spirv-cross-${part}_LIBRARY NAMES spirv-cross-${part})
  if(spirv-cross-${part}_LIBRARY)
    target_link_libraries(PkgConfig::spirv-cross-c-shared INTERFACE
      "${spirv-cross-${part}_LIBRARY}")
  endif()
endforeach()
target_link_libraries(PkgConfig::spirv-cross-c-shared INTERFACE stdc++)

if(MSVC)
  # Its runtime has what these have elsewhere.
  add_library(m INTERFACE)
  add_library(stdc++ INTERFACE)
endif()

# The team cache's client, without Redis. Its server and systemd are for Linux.
set(HAS_TEAM_CACHE ON)
set(HAS_SYSTEMD OFF)
