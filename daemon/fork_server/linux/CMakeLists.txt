# The library that makes a compiler a fork server. It is loaded into programs that have no
# sanitizer's runtime, so it is built from its own copies of the few sources that it shares.
add_library(shaderd-fork-server MODULE accept_loop.c preload.c tables.c ../../worker/bump_heap.c
  "${PROJECT_SOURCE_DIR}/proto/platform/linux/fork_protocol.c"
  "${PROJECT_SOURCE_DIR}/proto/platform/linux/pages.c")
target_compile_options(shaderd-fork-server PRIVATE -fno-sanitize=all -fno-plt)
target_link_options(shaderd-fork-server PRIVATE -fno-sanitize=all)
target_link_libraries(shaderd-fork-server PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(shaderd-fork-server PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SHADERD_LIBEXECDIR}")
install(TARGETS shaderd-fork-server DESTINATION "${SHADERD_LIBEXECDIR}")
add_dependencies(shaderd shaderd-fork-server)
