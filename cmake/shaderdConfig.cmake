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
  set(within "${target}.shaders/${arg_NAME}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${within}")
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

  # CMake cannot write every character into a build file. The depfile names the manifest too.
  set(depends shaderd::client)
  if(NOT EXISTS "${manifest}" OR NOT manifest MATCHES "[][;|#$%:=*?\\]")
    list(APPEND depends "${manifest}")
  endif()
  # The Makefile generators add each depfile to those before it, so a header that has gone would
  # leave the rule out of date for ever.
  set(rule ${target}-${arg_NAME}-shaders)
  set(old_dependencies "CMakeFiles/${rule}.dir/compiler_depend.internal")

  # Unchanged outputs keep their times, so a stamp tells the build tool that the rule has run.
  add_custom_command(OUTPUT "${folder}.stamp" BYPRODUCTS "${stem}.c" "${stem}.h"
    COMMAND shaderd::client build "${manifest}" -o "${within}" --embed "${arg_NAME}" ${options}
      --depfile "${within}.d" --depfile-target "${within}.stamp" --depfile-for-cmake
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${old_dependencies}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${within}.stamp"
    DEPENDS ${depends} DEPFILE "${folder}.d"
    COMMENT "Building the shaders of ${arg_NAME}" VERBATIM)
  add_custom_target(${rule} DEPENDS "${folder}.stamp")
  add_dependencies(${target} ${rule})

  string(TOUPPER "${arg_NAME}" prefix)
  set_source_files_properties("${stem}.c" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON
    COMPILE_DEFINITIONS "${prefix}_PACK_PATH=\"${stem}.c.pack\"")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${stem}.c" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
  # Link-time optimization does not see symbols that assembly defines.
  set_property(SOURCE "${stem}.c" TARGET_DIRECTORY ${target} APPEND PROPERTY
    COMPILE_OPTIONS "$<$<NOT:$<BOOL:${arg_PORTABLE}>>:-fno-lto>")
  # What links to a shared library sees the header, and so needs the symbols, unless all are hidden.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    set(presets "$<TARGET_PROPERTY:${target},C_VISIBILITY_PRESET>")
    string(APPEND presets "$<SEMICOLON>$<TARGET_PROPERTY:${target},CXX_VISIBILITY_PRESET>")
    target_compile_definitions(${target} PUBLIC
      "$<BUILD_INTERFACE:$<$<NOT:$<IN_LIST:hidden,${presets}>>:${prefix}_EXPORT>>")
  endif()
  target_sources(${target} PRIVATE "${stem}.c")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

cmake_policy(POP)
