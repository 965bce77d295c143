# The system's libraries, as PkgConfig::NAME.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A prefix that is named for its shaderc may hold its own copies of these. Do not mix them in.
set(PKG_CONFIG_USE_CMAKE_PREFIX_PATH OFF)
foreach(library libuv sqlite3 libxxhash libzstd yaml-0.1 jansson expat libcrypto)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# Homebrew has only the static libraries of SPIRV-Cross.
pkg_check_modules(spirv-cross-c-shared IMPORTED_TARGET spirv-cross-c-shared)
if(NOT spirv-cross-c-shared_FOUND)
  find_path(SPIRV_CROSS_INCLUDE_DIR spirv_cross_c.h PATH_SUFFIXES spirv_cross REQUIRED)
  add_library(PkgConfig::spirv-cross-c-shared INTERFACE IMPORTED)
  target_include_directories(PkgConfig::spirv-cross-c-shared INTERFACE "${SPIRV_CROSS_INCLUDE_DIR}")
  foreach(part c cpp hlsl msl reflect glsl core)
    find_library(SPIRV_CROSS_${part} spirv-cross-${part} REQUIRED)
    target_link_libraries(PkgConfig::spirv-cross-c-shared INTERFACE "${SPIRV_CROSS_${part}}")
  endforeach()
  target_link_libraries(PkgConfig::spirv-cross-c-shared INTERFACE stdc++ m)
endif()

# Finds the libraries of an optional part as PkgConfig::PART, and sets HAS_PART. The option
# SHADERD_PART may be ON, which requires them, OFF, or AUTO, which takes the part if they are there.
function(find_optional_part part description)
  set(HAS_${part} OFF PARENT_SCOPE)
  if(NOT SHADERD_${part})
    return()
  endif()
  pkg_check_modules(${part} IMPORTED_TARGET ${ARGN})
  list(JOIN ARGN ", " libraries)
  string(TOUPPER "${SHADERD_${part}}" choice)
  set(lack "${description} needs the development files of ${libraries}, and not all were found.")
  if(${part}_FOUND)
    set(HAS_${part} ON PARENT_SCOPE)
  elseif(choice STREQUAL AUTO)
    message(WARNING "${lack} It is left out; -DSHADERD_${part}=OFF silences this warning.")
  else()
    message(FATAL_ERROR "${lack} Install them, or pass -DSHADERD_${part}=OFF.")
  endif()
endfunction()

set(team_cache_libraries libcurl>=7.76 hiredis)
if(linux IN_LIST SYSTEM_FOLDERS)
  list(APPEND team_cache_libraries libmicrohttpd>=0.9.71) # Only Linux has the server.
  find_optional_part(SYSTEMD "Support for systemd" libsystemd)
endif()
find_optional_part(TEAM_CACHE "The team cache" ${team_cache_libraries})
set(HAS_REDIS ${HAS_TEAM_CACHE})
if(HAS_REDIS)
  # hiredis has had TLS since 1.0, in a library of its own.
  pkg_check_modules(REDIS_TLS QUIET IMPORTED_TARGET hiredis_ssl libssl)
  set(HAS_REDIS_TLS ${REDIS_TLS_FOUND})
endif()
