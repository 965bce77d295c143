# find_package(shaderd) gives the programs shaderd::client, shaderd::glslc and shaderd::glslang, the
# library shaderd::shaderd, and:
#
#   shaderd_add_shaders(TARGET MANIFEST file [NAME name] [TOOLCHAIN toolchain] [VALIDATE strict|off]
#                       [DEFINES macro...] [INCLUDE_DIRS folder...] [FLAGS flag...]
#                       [DEPENDS file-or-target...] [DISABLE feature...] [REQUIRE feature...]
#                       [SYMBOL template] [SIZE_SYMBOL template] [STABLE_HEADER] [STRIP] [COMPRESS]
#                       [REFLECT] [PORTABLE] [ALLOW_UNOPTIMIZED])
#
# which builds the manifest's variants, and embeds them in TARGET behind NAME.h.

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "shaderd needs CMake 3.21 or later, for depfiles under every generator")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/shaderdTargets.cmake")
# CMake refuses to import a shared library for a target that has none, such as Emscripten.
get_property(_shaderd_has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(_shaderd_has_shared_libraries)
  include("${CMAKE_CURRENT_LIST_DIR}/shaderdLibraryTargets.cmake")
endif()
unset(_shaderd_has_shared_libraries)

# The functions that start with _shaderd read the variables of shaderd_add_shaders().

# Sets `options` to the client's options. A keyword such as SIZE_SYMBOL becomes --size-symbol.
function(_shaderd_make_options)
  set(options "")
  foreach(keyword IN LISTS switches values ITEMS DISABLE REQUIRE)
    string(TOLOWER "--${keyword}" option)
    string(REPLACE "_" "-" option "${option}")
    if(NOT keyword IN_LIST switches)
      list(TRANSFORM arg_${keyword} PREPEND "${option}=")
      list(APPEND options ${arg_${keyword}})
    elseif(arg_${keyword})
      list(APPEND options "${option}")
    endif()
  endforeach()

  # Each list goes through a property, since a comma in an item would end an expression's argument.
  set(option_DEFINES -D)
  set(option_INCLUDE_DIRS -I)
  set(option_FLAGS --flag=)
  foreach(keyword DEFINES INCLUDE_DIRS FLAGS)
    set(option "${option_${keyword}}")
    set_property(TARGET ${target} PROPERTY "SHADERD_${arg_NAME}_${keyword}" "${arg_${keyword}}")
    set(items "$<TARGET_PROPERTY:${target},SHADERD_${arg_NAME}_${keyword}>")
    set(items "$<FILTER:$<TARGET_GENEX_EVAL:${target},${items}>,INCLUDE,.>")
    set(words "${option}$<JOIN:${items},$<SEMICOLON>${option}>")
    list(APPEND options "$<$<NOT:$<STREQUAL:${items},>>:${words}>")
  endforeach()
  set(options "${options}" PARENT_SCOPE)
endfunction()

# Sets `form` to the client's option for the fastest form that the target's compiler takes.
function(_shaderd_choose_form)
  set(architecture "${CMAKE_C_COMPILER_ARCHITECTURE_ID}${CMAKE_CXX_COMPILER_ARCHITECTURE_ID}")
  if(NOT architecture)
    set(architecture "${CMAKE_SYSTEM_PROCESSOR}")
  endif()
  string(TOLOWER "${architecture}" architecture)
  get_target_property(type ${target} TYPE)
  if(arg_PORTABLE OR EMSCRIPTEN)
    set(form --portable)
  elseif(NOT (WIN32 OR CYGWIN))
    set(form --incbin)
  elseif(type STREQUAL "OBJECT_LIBRARY")
    # An object library hands on only the objects that it compiles, and not a ready-made one.
    set(form --portable)
  elseif(architecture MATCHES "arm64|aarch64" AND NOT architecture MATCHES "arm64ec")
    set(form --coff=arm64)
  elseif(CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(form --coff=x64)
  elseif(architecture MATCHES "arm")
    set(form --portable)
  else()
    set(form --coff=x86)
  endif()
  set(form ${form} PARENT_SCOPE)
endfunction()

# Sets `arguments` to the client's whole command line.
function(_shaderd_make_arguments)
  # The client runs in the project's source folder, and spells the sources' paths from there. A
  # module that shows its paths, as under -g, is then the same in every checkout.
  set(arguments build "${manifest}" -o "${within}" --embed "${arg_NAME}" ${form} ${options}
    --depfile "${within}.d" --depfile-target "${within}.stamp" --depfile-for-cmake
    "--cmake-source-dir=${PROJECT_SOURCE_DIR}" "--cmake-binary-dir=${CMAKE_CURRENT_BINARY_DIR}")
  if(CMAKE_GENERATOR MATCHES "^Visual Studio")
    list(APPEND arguments --depfile-for-msbuild)
  endif()
  set(arguments "${arguments}" PARENT_SCOPE)
endfunction()

# Adds the custom command that fills `folder`. The further arguments are the command that it runs.
function(_shaderd_add_command folder)
  # CMake cannot write every character into a build file. The depfile names the manifest too.
  set(depends shaderd::client ${arg_DEPENDS} ${script})
  if(NOT EXISTS "${manifest}" OR NOT manifest MATCHES "[][;|#$%:=*?\\]")
    list(APPEND depends "${manifest}")
  endif()
  set(byproducts ${linked_files} "${arg_NAME}.h")
  list(TRANSFORM byproducts PREPEND "${folder}/")
  # The Makefile generators add each depfile to those before it, so a header that has gone would
  # leave the rule out of date for ever.
  set(old_dependencies "CMakeFiles/${rule}.dir/compiler_depend.internal")

  # Unchanged outputs keep their times, so a stamp tells the build tool that the rule has run.
  add_custom_command(OUTPUT "${folder}.stamp" BYPRODUCTS ${byproducts}
    COMMAND ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${CMAKE_CURRENT_BINARY_DIR}/${old_dependencies}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}.stamp"
    DEPENDS ${depends} DEPFILE "${folder}.d" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building the shaders of ${arg_NAME}" VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# Under CMAKE_CROSS_CONFIGS, CMake 3.25 crashes on a command that has a depfile and whose outputs
# depend on the configuration. So each configuration gets a command of its own, which runs a script
# that holds the arguments as they are evaluated for that configuration.
function(_shaderd_add_command_for_each_configuration)
  file(GENERATE OUTPUT "${folder}.cmake" CONTENT
    "set(arguments [==[${arguments}]==])
execute_process(COMMAND \"\${CLIENT}\" \${arguments} COMMAND_ERROR_IS_FATAL ANY)\n"
    TARGET ${target})
  foreach(configuration IN LISTS configurations)
    string(REPLACE "$<CONFIG>" "${configuration}" own_folder "${folder}")
    set(script "${own_folder}.cmake")
    _shaderd_add_command("${own_folder}"
      "${CMAKE_COMMAND}" "-DCLIENT=$<TARGET_FILE:shaderd::client>" -P "${script}")
  endforeach()
endfunction()

function(_shaderd_add_rule)
  set(rule ${target}-${arg_NAME}-shaders)
  set(script "")
  if(CMAKE_CROSS_CONFIGS AND NOT configurations STREQUAL "any")
    _shaderd_add_command_for_each_configuration()
  else()
    _shaderd_add_command("${folder}" shaderd::client ${arguments})
  endif()
  add_custom_target(${rule} DEPENDS "${folder}.stamp")
  add_dependencies(${target} ${rule})
endfunction()

# The options of a target that has only C++ sources may be for C++ alone, so the set is then
# compiled as C++. This runs once the whole project has been read, when all sources are known.
function(_shaderd_match_language target source)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "[.]shaders/")
  if(sources MATCHES "[.](C|cc|cpp|cxx|c[+][+]|cppm|ixx|mm)(;|>|$)"
     AND NOT sources MATCHES "[.]c(;|>|$)")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

function(_shaderd_describe_source source)
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON CXX_SCAN_FOR_MODULES OFF
    COMPILE_DEFINITIONS "${prefix}_PACK_PATH=\"${source}.pack\"")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
      CALL _shaderd_match_language ${target} [==[${source}]==])")
  endif()
  # A project's warnings, such as -Wold-style-cast, are not meant for generated C. Nor must it fail
  # on the warning that an option such as -fno-rtti is for another language.
  set(compilers GNU,Clang,AppleClang,IntelLLVM,MSVC)
  set(compile_options "$<$<COMPILE_LANG_AND_ID:C,${compilers}>:-w>"
    "$<$<COMPILE_LANG_AND_ID:CXX,${compilers}>:-w>")
  # With link-time optimization, a static library's index lacks the symbols that assembly defines.
  if(form STREQUAL "--incbin")
    list(APPEND compile_options -fno-lto)
  endif()
  set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY
    COMPILE_OPTIONS ${compile_options})
endfunction()

function(_shaderd_link)
  # What links to a shared library sees the header, and so needs the symbols, unless all are hidden.
  # Exported names must differ between sets, which fixed names or a stable header cannot promise.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY" AND NOT (arg_STABLE_HEADER OR arg_SYMBOL OR arg_SIZE_SYMBOL))
    set(presets "$<TARGET_PROPERTY:${target},C_VISIBILITY_PRESET>")
    string(APPEND presets "$<SEMICOLON>$<TARGET_PROPERTY:${target},CXX_VISIBILITY_PRESET>")
    target_compile_definitions(${target} PUBLIC
      "$<BUILD_INTERFACE:$<$<NOT:$<IN_LIST:hidden,${presets}>>:${prefix}_EXPORT>>")
  endif()
  if(arg_COMPRESS)
    find_path(SHADERD_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
    find_library(SHADERD_ZSTD_LIBRARY zstd REQUIRED)
    target_include_directories(${target} SYSTEM PRIVATE "${SHADERD_ZSTD_INCLUDE_DIR}")
    # target_link_libraries() would clash with a project that calls it without keywords.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${SHADERD_ZSTD_LIBRARY}")
    set_property(TARGET ${target} APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:${SHADERD_ZSTD_LIBRARY}>")
  endif()
endfunction()

function(shaderd_add_shaders target)
  set(switches ALLOW_UNOPTIMIZED STABLE_HEADER STRIP COMPRESS REFLECT)
  set(values TOOLCHAIN VALIDATE SYMBOL SIZE_SYMBOL)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PORTABLE;${switches}" "MANIFEST;NAME;${values}"
    "DISABLE;REQUIRE;DEFINES;INCLUDE_DIRS;FLAGS;DEPENDS")
  if(NOT arg_MANIFEST OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: shaderd_add_shaders(TARGET MANIFEST file [NAME name] ...)")
  endif()
  get_filename_component(manifest "${arg_MANIFEST}" ABSOLUTE)
  if(NOT arg_NAME)
    get_filename_component(arg_NAME "${manifest}" NAME_WE)
    string(MAKE_C_IDENTIFIER "${arg_NAME}" arg_NAME)
  endif()
  string(TOUPPER "${arg_NAME}" prefix)
  string(TOUPPER "${arg_VALIDATE}" validates)
  if(validates MATCHES "^(ON|TRUE|YES|Y|1)$" OR "VALIDATE" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_VALIDATE strict)
  elseif(DEFINED arg_VALIDATE AND NOT arg_VALIDATE)
    set(arg_VALIDATE off)
  endif()
  if(arg_TOOLCHAIN MATCHES "/" AND NOT arg_TOOLCHAIN MATCHES "^[$]<")
    cmake_path(ABSOLUTE_PATH arg_TOOLCHAIN BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  list(TRANSFORM arg_DEFINES REPLACE "^-D" "")
  set(given_folders ${arg_INCLUDE_DIRS})
  set(arg_INCLUDE_DIRS "")
  foreach(given IN LISTS given_folders)
    if(NOT given MATCHES "^[$]<")
      cmake_path(ABSOLUTE_PATH given)
    endif()
    list(APPEND arg_INCLUDE_DIRS "${given}")
  endforeach()

  set(within "${target}.shaders/${arg_NAME}")
  set(configurations any)
  get_property(has_several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_several AND "${arg_DEFINES}${arg_INCLUDE_DIRS}${arg_FLAGS}" MATCHES "[$]<")
    string(APPEND within "-$<CONFIG>")
    set(configurations ${CMAKE_CONFIGURATION_TYPES})
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${within}")

  _shaderd_make_options()
  _shaderd_choose_form()
  _shaderd_make_arguments()
  set(linked_files "${arg_NAME}.c")
  if(form MATCHES "^--coff")
    list(APPEND linked_files "${arg_NAME}.pack.obj")
  endif()
  _shaderd_add_rule()
  foreach(configuration IN LISTS configurations)
    string(REPLACE "$<CONFIG>" "${configuration}" source "${folder}/${arg_NAME}.c")
    _shaderd_describe_source("${source}")
  endforeach()
  _shaderd_link()
  list(TRANSFORM linked_files PREPEND "${folder}/")
  target_sources(${target} PRIVATE ${linked_files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

cmake_policy(POP)
