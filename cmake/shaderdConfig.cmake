# find_package(shaderd) gives the programs shaderd::client, shaderd::glslc and shaderd::glslang, the
# library shaderd::shaderd, and:
#
#   shaderd_add_shaders(TARGET MANIFEST file [NAME name] [PORTABLE] [ALLOW_UNOPTIMIZED]
#                       [TOOLCHAIN toolchain] [DISABLE feature...] [REQUIRE feature...])
#
# which builds the manifest's variants, and embeds them in TARGET behind NAME.h.

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "shaderd needs CMake 3.21 or later, for depfiles under every generator")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/shaderdTargets.cmake")

function(shaderd_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "PORTABLE;ALLOW_UNOPTIMIZED" "MANIFEST;NAME;TOOLCHAIN" "DISABLE;REQUIRE")
  if(NOT arg_MANIFEST OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: shaderd_add_shaders(TARGET MANIFEST file [NAME name] ...)")
  endif()
  get_filename_component(manifest "${arg_MANIFEST}" ABSOLUTE)
  if(NOT arg_NAME)
    get_filename_component(arg_NAME "${manifest}" NAME_WE)
    string(MAKE_C_IDENTIFIER "${arg_NAME}" arg_NAME)
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.shaders/${arg_NAME}")
  set(stem "${folder}/${arg_NAME}")

  list(TRANSFORM arg_DISABLE PREPEND --disable=)
  list(TRANSFORM arg_REQUIRE PREPEND --require=)
  set(options ${arg_DISABLE} ${arg_REQUIRE})
  if(arg_PORTABLE)
    list(APPEND options --portable)
  endif()
  if(arg_ALLOW_UNOPTIMIZED)
    list(APPEND options --allow-unoptimized)
  endif()
  if(arg_TOOLCHAIN)
    list(APPEND options "--toolchain=${arg_TOOLCHAIN}")
  endif()

  # Unchanged outputs keep their times, so a stamp tells the build tool that the rule has run.
  add_custom_command(OUTPUT "${stem}.stamp" BYPRODUCTS "${stem}.c" "${stem}.h"
    COMMAND shaderd::client build "${manifest}" -o "${folder}" --embed "${arg_NAME}" ${options}
      --depfile "${stem}.d" --depfile-target "${stem}.stamp"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stem}.stamp"
    DEPENDS "${manifest}" shaderd::client DEPFILE "${stem}.d"
    COMMENT "Building the shaders of ${arg_MANIFEST}" VERBATIM)
  add_custom_target(${target}-${arg_NAME}-shaders DEPENDS "${stem}.stamp")
  add_dependencies(${target} ${target}-${arg_NAME}-shaders)

  string(TOUPPER "${arg_NAME}" prefix)
  set_source_files_properties("${stem}.c" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON
    COMPILE_DEFINITIONS "${prefix}_PACK_PATH=\"${stem}.c.pack\"")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${stem}.c" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
  # Link-time optimization does not see symbols that assembly defines.
  set_property(SOURCE "${stem}.c" TARGET_DIRECTORY ${target} APPEND PROPERTY
    COMPILE_OPTIONS "$<$<NOT:$<BOOL:${arg_PORTABLE}>>:-fno-lto>")
  target_sources(${target} PRIVATE "${stem}.c")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

cmake_policy(POP)
