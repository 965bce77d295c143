add_library(proto STATIC
  base/arena.c base/buf.c base/hash.c base/mem.c
  base/path.c base/shell.c base/slice.c base/suggest.c base/table.c base/units.c
  circumstances.c dialect.c glslc_limits.c glslc_options.c include_trace.c key.c limits.c message.c
  request.c result.c spirv.c verdict.c wire.c program/cli.c program/programs.c program/settings.c
  base/${SYSTEM}/find.c base/${SYSTEM}/path_rules.c ${SYSTEM}/own_circumstances.c
  platform/endpoint.c platform/file.c platform/log.c platform/process.c)
file(GLOB system_sources CONFIGURE_DEPENDS platform/${SYSTEM}/*.c)
target_sources(proto PRIVATE ${system_sources})
# xxHash is compiled in from its header, so a client has one library fewer to load.
target_compile_definitions(proto PRIVATE XXH_INLINE_ALL)
target_include_directories(proto SYSTEM PRIVATE ${libxxhash_INCLUDE_DIRS}
  PUBLIC "${SPIRV_HEADERS_INCLUDE_DIR}")

# Apart, so that the wrappers and the workers do not load Jansson.
add_library(proto_json STATIC program/json.c)
target_link_libraries(proto_json PUBLIC proto PkgConfig::jansson)
