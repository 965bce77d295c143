set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${OUTPUT_PREFIX}/${SHADERD_LIBEXECDIR}")

find_system_sources(system_sources .)
set(library_sources ${system_sources})
list(FILTER library_sources INCLUDE REGEX "/(library|imports).c")
list(REMOVE_ITEM system_sources ${library_sources})

add_library(worker OBJECT ${system_sources} bump_heap.c serve.c zeroed_new.c)
target_link_libraries(worker PUBLIC proto)
if(NOT IS_SANITIZED)
  target_compile_definitions(worker PRIVATE USE_BUMP_HEAP)
endif()

add_library(compiler OBJECT compile.c configure.c includer.c optimizer.c)
target_include_directories(compiler SYSTEM PUBLIC "${SHADERC_INCLUDE_DIR}")

# Every worker that loads a user's compiler links this.
add_library(loading OBJECT loading.c request_files.c ${library_sources})
target_link_libraries(loading PUBLIC proto ${CMAKE_DL_LIBS})

# The libraries that it loads must find our operator new, and our stand-in for the optimizer.
add_executable(shaderd-loader loader.c)
target_link_libraries(shaderd-loader PRIVATE worker compiler loading)
if(elf IN_LIST SYSTEM_FOLDERS)
  target_link_options(shaderd-loader PRIVATE
    -rdynamic -static-libgcc "LINKER:--defsym=${OPTIMIZER_RUN_SYMBOL}=optimizer_run")
endif()

add_executable(shaderd-dxc-worker)
add_source_folders(shaderd-dxc-worker dxc)
target_link_libraries(shaderd-dxc-worker PRIVATE worker loading)
if(elf IN_LIST SYSTEM_FOLDERS)
  target_link_options(shaderd-dxc-worker PRIVATE -rdynamic -static-libgcc)
endif()

add_executable(shaderd-slang-worker)
add_source_folders(shaderd-slang-worker slang)
target_link_libraries(shaderd-slang-worker PRIVATE worker loading)

add_executable(shaderd-validator validator.c)
target_include_directories(shaderd-validator SYSTEM PRIVATE "${SPIRV_TOOLS_INCLUDE_DIR}")
target_link_libraries(shaderd-validator PRIVATE worker "${VALIDATOR_LIBRARY}" stdc++ m)

add_executable(shaderd-reflector)
add_source_folders(shaderd-reflector reflector)
target_link_libraries(shaderd-reflector PRIVATE worker proto_json PkgConfig::spirv-cross-c-shared m)

set(WORKERS shaderd-loader shaderd-dxc-worker shaderd-slang-worker shaderd-validator
  shaderd-reflector)
if(BUILTIN_ARCHIVES)
  add_executable(shaderd-builtin builtin.c)
  target_link_libraries(shaderd-builtin PRIVATE worker compiler builtin_shaderc)
  target_link_options(shaderd-builtin PRIVATE "LINKER:--wrap=${OPTIMIZER_RUN_SYMBOL}"
    "LINKER:--defsym=__wrap_${OPTIMIZER_RUN_SYMBOL}=optimizer_run")
  list(APPEND WORKERS shaderd-builtin)
endif()
set(WORKERS ${WORKERS} PARENT_SCOPE)
install(TARGETS ${WORKERS} DESTINATION "${SHADERD_LIBEXECDIR}")
