add_library(proto STATIC)
add_source_folders(proto . base platform program EXCEPT program/json.c)
# xxHash is compiled in from its header, so a client has one library fewer to load.
target_compile_definitions(proto PRIVATE XXH_INLINE_ALL)
target_include_directories(proto SYSTEM PRIVATE ${libxxhash_INCLUDE_DIRS}
  PUBLIC "${SPIRV_HEADERS_INCLUDE_DIR}")
if(NOT WIN32)
  target_link_libraries(proto PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endif()

# Apart, so that the wrappers and the workers do not load Jansson.
add_library(proto_json STATIC program/json.c)
target_link_libraries(proto_json PUBLIC proto PkgConfig::jansson)
