add_library(client STATIC
  includes/graph.c includes/listed_includes.c includes/scan.c includes/sources.c
  exec/arguments.c exec/batch.c exec/captured_run.c exec/compiler_exit.c exec/compiler_process.c
  exec/daemon_connection.c exec/disk_inputs.c exec/passthrough.c exec/reach_daemon.c exec/route.c
  exec/run.c exec/setup.c exec/source_copy.c exec/task.c exec/temporary_folder.c exec/validate.c
  compilers/call_file.c compilers/compilers.c compilers/invocation.c compilers/wrapper.c
  compilers/glslang/command.c compilers/glslang/debug_info.c compilers/glslang/glslang.c
  compilers/glslang/flags.c compilers/glslang/options.c compilers/flags.c
  compilers/glslc/command.c compilers/glslc/emit.c compilers/glslc/flags.c compilers/glslc/glslc.c
  compilers/glslc/help.c compilers/glslc/prepare.c compilers/glslc/run.c)
target_link_libraries(client PUBLIC proto)

file(GLOB probes CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/probes/GL_*")
add_custom_command(OUTPUT shipped.c
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/shaders/probes" -DOUTPUT=shipped.c
    -P "${PROJECT_SOURCE_DIR}/cmake/EmbedProbes.cmake"
  DEPENDS ${probes} "${PROJECT_SOURCE_DIR}/cmake/EmbedProbes.cmake" VERBATIM)

add_library(commands STATIC shipped.c
  probes/command.c probes/probe.c reports/config.c reports/daemon_commands.c reports/inspect.c
  reports/push.c reports/query.c reports/reflection.c reports/registry.c reports/render.c
  reports/sdk.c
  import/calls.c import/choice.c import/command.c import/draft.c import/draft_yaml.c
  import/products.c
  build/build_commands.c build/build_manifest.c build/command.c build/features.c
  build/manifest_outputs.c build/options.c build/plan.c build/progress.c build/variant_report.c
  build/manifest/attributes.c build/manifest/cost.c build/manifest/document.c build/manifest/glob.c
  build/manifest/load.c build/manifest/manifest.c build/manifest/names.c build/manifest/patterns.c
  build/manifest/resolve.c build/manifest/rules.c build/manifest/shader.c build/manifest/template.c
  build/manifest/variants.c build/manifest/yaml_parse.c
  build/outputs/coff.c build/outputs/depfile.c build/outputs/embed.c build/outputs/embed_files.c
  build/outputs/embed_forms.c build/outputs/embed_header.c build/outputs/embed_writer.c
  build/outputs/output_folder.c build/outputs/strip.c)
target_link_libraries(commands PUBLIC client proto_json PkgConfig::yaml-0.1 PkgConfig::expat
  PkgConfig::libzstd)

add_executable(shaderd-client main/client.c)
target_link_libraries(shaderd-client PRIVATE commands)

# Loading the C library takes longer than all the rest of a hit.
set(CMAKE_REQUIRED_LINK_OPTIONS -static-pie)
check_c_source_compiles("int main(void) { return 0; }" CAN_LINK_STATICALLY)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
foreach(compiler glslc glslang)
  add_executable(shaderd-${compiler} main/${compiler}.c)
  target_link_libraries(shaderd-${compiler} PRIVATE client)
  if(CAN_LINK_STATICALLY AND NOT IS_SANITIZED AND NOT WIN32)
    target_link_options(shaderd-${compiler} PRIVATE -static-pie)
  endif()
endforeach()

add_library(libshaderd SHARED api.c)
target_link_libraries(libshaderd PRIVATE client ${CMAKE_DL_LIBS})
target_include_directories(libshaderd INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${SHADERD_INCLUDEDIR}>")
set_target_properties(libshaderd PROPERTIES
  OUTPUT_NAME shaderd EXPORT_NAME shaderd VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(shaderd-client PROPERTIES EXPORT_NAME client)
set_target_properties(shaderd-glslc PROPERTIES EXPORT_NAME glslc)
set_target_properties(shaderd-glslang PROPERTIES EXPORT_NAME glslang)
install(TARGETS shaderd-client shaderd-glslc shaderd-glslang libshaderd EXPORT shaderd
  RUNTIME DESTINATION "${SHADERD_BINDIR}" LIBRARY DESTINATION "${SHADERD_LIBDIR}"
  ARCHIVE DESTINATION "${SHADERD_LIBDIR}")
