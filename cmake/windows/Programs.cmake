# What the programs need on Windows, and the files that let them run from wherever they are unpacked.

get_directory_property(workers DIRECTORY daemon DEFINITION WORKERS)
add_library(manifest OBJECT proto/platform/windows/manifest.rc)
foreach(program shaderd shaderd-client shaderd-glslc shaderd-glslang shaderd-dxc shaderd-slangc
    ${workers})
  target_link_libraries(${program} PRIVATE manifest)
endforeach()
target_link_libraries(proto PUBLIC advapi32 psapi)

# glslang recurses on the depth of an expression. This is LIMIT_WORKER_STACK_SIZE.
set(stack_option LINKER:--stack=)
if(MSVC)
  set(stack_option LINKER:/STACK:)
endif()
foreach(worker IN LISTS workers)
  target_link_options(${worker} PRIVATE "${stack_option}67108864")
endforeach()
set_target_properties(libshaderd PROPERTIES PREFIX "" DEFINE_SYMBOL SHADERD_EXPORTS
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SHADERD_LIBDIR}" PDB_NAME libshaderd
  IMPORT_PREFIX "" IMPORT_SUFFIX .lib)

if(SHADERD_TESTS)
  add_subdirectory(tests/windows)
endif()
