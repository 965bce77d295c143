# Offers what find_package(shaderd) does to a project that uses FetchContent or add_subdirectory().
#
# shaderd is built in a CMake build of its own, and its targets are imported. Neither project can
# then change the other's flags, cache or targets, and a cross build gets programs that it can run.

set(SHADERD_CMAKE_ARGS "" CACHE STRING "More CMake options for building shaderd")
set(build_folder "${CMAKE_CURRENT_BINARY_DIR}/host")

# Sets `cmake` to the command that runs CMake, and `options` to the options that configure shaderd.
function(_shaderd_choose_tools)
  set(cmake "${CMAKE_COMMAND}")
  set(options -G "${CMAKE_GENERATOR}" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CONFIGURATION_TYPES=Release
    -DCMAKE_INSTALL_LIBDIR=lib -DSHADERD_TESTS=OFF -DSHADERD_SYSTEMD=OFF)
  set(inherited CMAKE_MAKE_PROGRAM CMAKE_C_COMPILER_LAUNCHER SHADERC_ROOT SHADERD_TEAM_CACHE)
  if(CMAKE_CROSSCOMPILING)
    # These variables describe the target, and not the machine that runs the build.
    set(variables CC CXX CPPFLAGS CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE PKG_CONFIG
      PKG_CONFIG_PATH PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR)
    list(TRANSFORM variables PREPEND --unset=)
    set(cmake "${CMAKE_COMMAND}" -E env ${variables} "${CMAKE_COMMAND}")
  else()
    list(APPEND inherited CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_PREFIX_PATH)
    if(WIN32)
      list(APPEND inherited CMAKE_TOOLCHAIN_FILE) # vcpkg's file supplies the libraries.
    endif()
  endif()
  foreach(name IN LISTS inherited)
    if(NOT "${${name}}" STREQUAL "")
      string(REPLACE ";" "\\;" value "${${name}}")
      list(APPEND options "-D${name}=${value}")
    endif()
  endforeach()
  set(cmake "${cmake}" PARENT_SCOPE)
  set(options "${options}" PARENT_SCOPE)
endfunction()

# Makes each imported target depend on a rule that builds shaderd whenever a source has changed.
function(_shaderd_add_build)
  set(products "")
  foreach(target IN LISTS targets)
    get_target_property(configuration ${target} IMPORTED_CONFIGURATIONS)
    foreach(kind LOCATION IMPLIB)
      get_property(product TARGET ${target} PROPERTY IMPORTED_${kind}_${configuration})
      list(APPEND products ${product})
    endforeach()
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    cache/* client/* cmake/* daemon/* include/* proto/* shaders/probes/*)
  cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
  add_custom_command(OUTPUT built.stamp BYPRODUCTS ${products}
    COMMAND ${cmake} --build "${build_folder}" --config Release --parallel ${jobs}
    COMMAND "${CMAKE_COMMAND}" -E touch built.stamp
    DEPENDS ${sources} "${build_folder}/build_config.h" "${CMAKE_CURRENT_BINARY_DIR}/options.txt"
    COMMENT "Building shaderd" VERBATIM)
  add_custom_target(shaderd-host DEPENDS built.stamp)
  foreach(target IN LISTS targets)
    add_dependencies(${target} shaderd-host)
  endforeach()
endfunction()

if(shaderd_DIR)
  include("${shaderd_DIR}/shaderdConfig.cmake")
else()
  _shaderd_choose_tools()
  execute_process(COMMAND ${cmake} -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${build_folder}"
    --no-warn-unused-cli ${options} ${SHADERD_CMAKE_ARGS} OUTPUT_QUIET RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "shaderd could not be configured; the cause is above. "
      "${CMAKE_CURRENT_SOURCE_DIR}/scripts/packages names the packages that it needs.")
  endif()
  file(GENERATE OUTPUT options.txt CONTENT "${options};${SHADERD_CMAKE_ARGS}")
  include("${build_folder}/lib/cmake/shaderd/shaderdConfig.cmake")
endif()

get_directory_property(targets IMPORTED_TARGETS)
set_property(TARGET ${targets} PROPERTY IMPORTED_GLOBAL ON)
if(targets AND NOT shaderd_DIR)
  _shaderd_add_build()
endif()
