# Finds the shaderc behind the builtin toolchain, and SPIRV-Tools for the validator. Sets:
#
#   BUILTIN_LIBRARY    a libshaderc that can be loaded, or else
#   BUILTIN_ARCHIVES   the static libraries to link in, and BUILTIN_ID, their hash
#   COMPANION_GLSLC    the glslc that came with it, and COMPANION_SHA256S
#   VALIDATOR_LIBRARY  and VALIDATOR_ID

set(SHADERC_ROOT "$ENV{VULKAN_SDK}" CACHE PATH "A prefix that holds shaderc and SPIRV-Tools")
find_path(SHADERC_INCLUDE_DIR shaderc/shaderc.h HINTS "${SHADERC_ROOT}/include" REQUIRED)
get_filename_component(SHADERC_PREFIX "${SHADERC_INCLUDE_DIR}" DIRECTORY)
set(in_prefix PATHS "${SHADERC_PREFIX}" NO_DEFAULT_PATH
  PATH_SUFFIXES lib lib64 "lib/${CMAKE_LIBRARY_ARCHITECTURE}")

# An identity is the content of these files, so a change to one must run CMake again.
function(hash_files result)
  set(digests "")
  foreach(file IN LISTS ARGN)
    if(EXISTS "${file}")
      file(SHA256 "${file}" digest)
      string(APPEND digests "${digest} ")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    endif()
  endforeach()
  set(${result} "${digests}" PARENT_SCOPE)
endfunction()

include(CheckCSourceCompiles)
if(APPLE)
  # Linking the compiler in takes GNU's linker, so the builtin toolchain is always this library.
  find_library(SHADERC_SHARED NAMES shaderc_shared ${in_prefix} REQUIRED)
  set(SHADERC_SHARED_LINKS ON)
else()
  find_library(SHADERC_SHARED NAMES libshaderc_shared.so libshaderc.so ${in_prefix})
endif()
if(SHADERC_SHARED AND NOT APPLE)
  # Debian 12's has undefined symbols, and can be neither linked nor loaded.
  set(CMAKE_REQUIRED_LIBRARIES "${SHADERC_SHARED}")
  check_c_source_compiles("
    void *shaderc_compiler_initialize(void);
    int main(void) { return !shaderc_compiler_initialize(); }" SHADERC_SHARED_LINKS)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()

find_library(SHADERC_COMBINED libshaderc_combined.a ${in_prefix})
if(SHADERC_COMBINED)
  set(SHADERC_ARCHIVES "${SHADERC_COMBINED}")
  foreach(name glslang MachineIndependent OSDependent OGLCompiler GenericCodeGen SPIRV
               SPIRV-Tools-opt SPIRV-Tools)
    find_library(ARCHIVE_${name} lib${name}.a ${in_prefix})
    if(ARCHIVE_${name})
      list(APPEND SHADERC_ARCHIVES "${ARCHIVE_${name}}")
    endif()
  endforeach()
  add_library(static_shaderc INTERFACE)
  target_include_directories(static_shaderc SYSTEM INTERFACE "${SHADERC_INCLUDE_DIR}")
  target_link_libraries(static_shaderc INTERFACE
    -Wl,--start-group ${SHADERC_ARCHIVES} -Wl,--end-group -l:libstdc++.a m Threads::Threads)
endif()

if(MSVC)
  # Linking the compiler in takes GNU's linker, to stand in for its optimizer and its allocator.
  find_file(BUILTIN_LIBRARY shaderc_shared.dll PATHS "${SHADERC_PREFIX}/bin" REQUIRED)
elseif(SHADERC_SHARED_LINKS)
  # By its soname, which outlives an upgrade and needs no development package.
  get_filename_component(BUILTIN_LIBRARY "${SHADERC_SHARED}" ABSOLUTE)
  if(EXISTS "${BUILTIN_LIBRARY}.1")
    string(APPEND BUILTIN_LIBRARY .1)
  endif()
  message(STATUS "The builtin toolchain loads ${BUILTIN_LIBRARY}")
else()
  if(NOT SHADERC_ARCHIVES)
    message(FATAL_ERROR "${SHADERC_PREFIX} has no libshaderc that can be loaded or linked in")
  endif()
  set(BUILTIN_ARCHIVES ${SHADERC_ARCHIVES})
  hash_files(digests ${BUILTIN_ARCHIVES})
  string(SHA256 BUILTIN_ID "${digests}")
  message(STATUS "The builtin toolchain links ${SHADERC_COMBINED}")
endif()

add_library(builtin_shaderc INTERFACE)
target_include_directories(builtin_shaderc SYSTEM INTERFACE "${SHADERC_INCLUDE_DIR}")
if(BUILTIN_ARCHIVES)
  target_link_libraries(builtin_shaderc INTERFACE static_shaderc)
else()
  target_link_libraries(builtin_shaderc INTERFACE "${SHADERC_SHARED}")
endif()

set(COMPANION_GLSLC "${SHADERC_PREFIX}/bin/glslc${CMAKE_EXECUTABLE_SUFFIX}")
hash_files(COMPANION_SHA256S "${COMPANION_GLSLC}" "${SHADERC_SHARED}")

find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.h HINTS "${SHADERC_INCLUDE_DIR}" REQUIRED)
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h HINTS "${SHADERC_INCLUDE_DIR}" REQUIRED)
find_library(VALIDATOR_LIBRARY NAMES libSPIRV-Tools.a SPIRV-Tools SPIRV-Tools-shared NAMES_PER_DIR
  HINTS "${SHADERC_PREFIX}/lib" REQUIRED)
hash_files(VALIDATOR_ID "${VALIDATOR_LIBRARY}")
