add_library(client STATIC)
add_source_folders(client includes exec compilers compilers/* variant)
target_link_libraries(client PUBLIC proto)

file(GLOB probes CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/probes/GL_*")
add_custom_command(OUTPUT shipped.c
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/shaders/probes" -DOUTPUT=shipped.c
    -P "${PROJECT_SOURCE_DIR}/cmake/EmbedProbes.cmake"
  DEPENDS ${probes} "${PROJECT_SOURCE_DIR}/cmake/EmbedProbes.cmake" VERBATIM)

add_library(commands STATIC shipped.c)
add_source_folders(commands sets sets/embed sets/manifest sets/outputs import probes reports)
target_link_libraries(commands PUBLIC client proto_json PkgConfig::yaml-0.1 PkgConfig::expat
  PkgConfig::libzstd)

add_executable(shaderd-client main/client.c)
target_link_libraries(shaderd-client PRIVATE commands)

# Loading the C library takes longer than all the rest of a hit.
set(CMAKE_REQUIRED_LINK_OPTIONS -static-pie)
check_c_source_compiles("int main(void) { return 0; }" CAN_LINK_STATICALLY)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
foreach(compiler glslc glslang dxc slangc)
  add_executable(shaderd-${compiler} main/${compiler}.c)
  target_link_libraries(shaderd-${compiler} PRIVATE client)
  if(CAN_LINK_STATICALLY AND NOT IS_SANITIZED AND linux IN_LIST SYSTEM_FOLDERS)
    target_link_options(shaderd-${compiler} PRIVATE -static-pie)
  endif()
endforeach()

add_library(libshaderd SHARED)
add_source_folders(libshaderd api)
target_link_libraries(libshaderd PRIVATE client ${CMAKE_DL_LIBS})
target_include_directories(libshaderd INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${SHADERD_INCLUDEDIR}>")
set_target_properties(libshaderd PROPERTIES
  OUTPUT_NAME shaderd EXPORT_NAME shaderd VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(shaderd-client PROPERTIES EXPORT_NAME client)
set_target_properties(shaderd-glslc PROPERTIES EXPORT_NAME glslc)
set_target_properties(shaderd-glslang PROPERTIES EXPORT_NAME glslang)
set_target_properties(shaderd-dxc PROPERTIES EXPORT_NAME dxc)
set_target_properties(shaderd-slangc PROPERTIES EXPORT_NAME slangc)
install(TARGETS shaderd-client shaderd-glslc shaderd-glslang shaderd-dxc shaderd-slangc
  EXPORT shaderd RUNTIME DESTINATION "${SHADERD_BINDIR}")
install(TARGETS libshaderd EXPORT shaderdLibrary
  RUNTIME DESTINATION "${SHADERD_BINDIR}" LIBRARY DESTINATION "${SHADERD_LIBDIR}"
  ARCHIVE DESTINATION "${SHADERD_LIBDIR}")
