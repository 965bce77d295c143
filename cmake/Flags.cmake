# How every target is compiled, and where it lands.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The assertions guard the daemon's states, and cost nothing that can be measured.
foreach(config RELEASE RELWITHDEBINFO MINSIZEREL)
  string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_${config} "${CMAKE_C_FLAGS_${config}}")
endforeach()

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}")
add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wcast-qual -Wwrite-strings -Wundef -Wvla -ffunction-sections -fdata-sections
  $<$<BOOL:${SHADERD_WERROR}>:-Werror>)
# Newer releases of Clang warn of this for C too, where an enum's constant is an int.
add_compile_options($<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-enum-float-conversion>)
add_link_options(-Wl,--gc-sections -Wl,--as-needed)
if(WIN32)
  include(windows/Flags)
elseif(APPLE)
  include(macos/Flags)
endif()

if(SHADERD_SANITIZE)
  add_compile_definitions(ARENA_BLOCK_SIZE=0)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g
    $<$<BOOL:${SHADERD_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
  set(IS_SANITIZED ON)
elseif(SHADERD_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread -g)
  add_link_options(-fsanitize=thread)
  set(IS_SANITIZED ON)
endif()

# The build tree is laid out as an installation, so the programs find each other alike in both.
foreach(folder BINDIR INCLUDEDIR LIBDIR LIBEXECDIR)
  if(IS_ABSOLUTE "${CMAKE_INSTALL_${folder}}")
    file(RELATIVE_PATH SHADERD_${folder} "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_${folder}}")
  else()
    set(SHADERD_${folder} "${CMAKE_INSTALL_${folder}}")
  endif()
endforeach()
string(APPEND SHADERD_LIBEXECDIR /shaderd)
set(OUTPUT_PREFIX "${PROJECT_BINARY_DIR}")
if(CMAKE_CONFIGURATION_TYPES MATCHES "^[^;]+$")
  # Without an expression in the path, Visual Studio and Xcode add a folder for the configuration.
  string(APPEND OUTPUT_PREFIX "$<0:>")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${OUTPUT_PREFIX}/${SHADERD_BINDIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${OUTPUT_PREFIX}/${SHADERD_LIBDIR}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
