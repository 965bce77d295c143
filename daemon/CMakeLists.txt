add_library(daemon STATIC
  request/content_table.c channel.c connection.c reports/explain.c reports/last_build.c request/shared_compile.c reports/query.c reports/record.c
  lifecycle.c request/keyed_request.c executors/client_executor.c executors/worker_executor.c executors/worker_pool.c reports/miss_inputs.c scheduler.c services.c signals.c reports/stats.c
  request/helper_results.c request/pipeline.c request/validation.c
  fork_server/servers.c fork_server/table_command.c fork_server/${SYSTEM}/server_process.c
  toolchain/identity.c toolchain/toolchains.c
  ${SYSTEM}/inheritance.c ${SYSTEM}/listener.c ${SYSTEM}/system.c)
file(GLOB linkage_sources CONFIGURE_DEPENDS toolchain/${SYSTEM}/*.c)
target_sources(daemon PRIVATE ${linkage_sources})
target_link_libraries(daemon PUBLIC cache proto_json $<TARGET_NAME_IF_EXISTS:PkgConfig::SYSTEMD>)
if(WIN32)
  target_sources(daemon PRIVATE server/windows/server.c)
elseif(HAS_TEAM_CACHE)
  target_sources(daemon PRIVATE server/metrics.c server/page.c server/routes.c server/tokens.c
    server/linux/port.c server/linux/server.c)
endif()
if(HAS_REDIS)
  file(GLOB queue_sources CONFIGURE_DEPENDS queue/*.c)
  list(FILTER queue_sources EXCLUDE REGEX "/absent\\.c$")
  target_sources(daemon PRIVATE ${queue_sources})
else()
  target_sources(daemon PRIVATE queue/absent.c)
endif()

add_executable(shaderd main.c)
target_link_libraries(shaderd PRIVATE daemon)
install(TARGETS shaderd DESTINATION "${SHADERD_BINDIR}")

add_subdirectory(worker)
add_dependencies(shaderd ${WORKERS})

include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdlib.h HAS_GLIBC)
if(HAS_GLIBC)
  add_subdirectory(fork_server/linux)
endif()
