add_library(daemon STATIC
  blobs.c channel.c connection.c explain.c flight.c inheritance.c inquiry.c journal.c
  lifecycle.c listener.c order.c pool.c recipe.c scheduler.c services.c signals.c stats.c
  ticket.c validation.c
  toolchain/identity.c toolchain/linkage.c toolchain/symbols.c toolchain/toolchains.c
  server/metrics.c server/page.c server/port.c server/server.c server/routes.c server/tokens.c)
target_link_libraries(daemon PUBLIC cache proto_json PkgConfig::libmicrohttpd PkgConfig::libsystemd)

add_executable(shaderd main.c)
target_link_libraries(shaderd PRIVATE daemon)
install(TARGETS shaderd DESTINATION "${SHADERD_BINDIR}")

add_subdirectory(worker)
add_dependencies(shaderd ${WORKERS})
