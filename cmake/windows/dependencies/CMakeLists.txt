# Builds, from the unpacked source packages in SOURCES, the parts of each that shaderd uses.
# scripts/windows-dependencies runs it.
cmake_minimum_required(VERSION 3.21)
project(dependencies LANGUAGES C CXX)

# -O2 would take half as long again.
set(CMAKE_C_FLAGS_RELEASE "-O1 -DNDEBUG -w")
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -w")
add_link_options(-static -s)

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW) # lets these variables set the projects' options
set(JANSSON_BUILD_DOCS OFF)
set(JANSSON_EXAMPLES OFF)
set(JANSSON_WITHOUT_TESTS ON)
set(SPIRV-Headers_SOURCE_DIR "${SOURCES}/headers")
set(SPIRV_SKIP_TESTS ON)
set(SPIRV_WERROR OFF)
set(SKIP_SPIRV_TOOLS_INSTALL ON)
set(SKIP_GLSLANG_INSTALL ON)
set(ENABLE_CTEST OFF)
set(ENABLE_SPVREMAPPER OFF)
set(SHADERC_ENABLE_WERROR_COMPILE OFF)
set(SHADERC_SKIP_INSTALL ON)
set(SHADERC_SKIP_TESTS ON)
foreach(package libuv1 jansson spirv-tools glslang shaderc)
  add_subdirectory("${SOURCES}/${package}" ${package} EXCLUDE_FROM_ALL)
endforeach()

# Parsing these headers is a third of the time that each source file takes.
target_precompile_headers(SPIRV-Tools-opt PRIVATE "${SOURCES}/spirv-tools/source/opt/pass.h")
target_precompile_headers(SPIRV-Tools-static PRIVATE
  "${SOURCES}/spirv-tools/source/val/validation_state.h")
target_precompile_headers(MachineIndependent PRIVATE
  "${SOURCES}/glslang/glslang/MachineIndependent/pch.h")

# Reflection alone, without the back ends that write other languages.
set(reflection cfg cross cross_c cross_parsed_ir parser)
list(TRANSFORM reflection REPLACE ".+" "${SOURCES}/spirv-cross/spirv_\\0.cpp")
add_library(spirv-cross-c STATIC ${reflection})

# shaderc's own target of this name would copy all the other libraries into it.
add_library(combined STATIC $<TARGET_OBJECTS:shaderc> $<TARGET_OBJECTS:shaderc_util>)
set_target_properties(combined PROPERTIES OUTPUT_NAME shaderc_combined LINKER_LANGUAGE CXX)

set(libraries uv_a jansson SPIRV-Tools-static SPIRV-Tools-opt glslang MachineIndependent
  OSDependent OGLCompiler GenericCodeGen SPIRV combined spirv-cross-c)
add_custom_target(wanted ALL DEPENDS ${libraries} shaderc_shared glslc_exe glslangValidator)

foreach(library IN LISTS libraries)
  install(FILES "$<TARGET_FILE:${library}>" DESTINATION lib)
endforeach()
install(PROGRAMS "$<TARGET_FILE:glslc_exe>" "$<TARGET_FILE:glslangValidator>" DESTINATION bin)
install(PROGRAMS "$<TARGET_FILE:glslangValidator>" DESTINATION bin RENAME glslang.exe)
install(PROGRAMS "$<TARGET_FILE:shaderc_shared>" DESTINATION bin RENAME shaderc_shared.dll)
install(DIRECTORY "${SOURCES}/headers/include/" "${SOURCES}/libuv1/include/"
  "${SOURCES}/shaderc/libshaderc/include/"
  "${SOURCES}/spirv-tools/include/" "${PROJECT_BINARY_DIR}/jansson/include/" DESTINATION include)
install(FILES "${SOURCES}/spirv-cross/spirv_cross_c.h" "${SOURCES}/spirv-cross/spirv.h"
  DESTINATION include/spirv_cross)
