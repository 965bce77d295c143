add_library(cache STATIC
  compressor.c db.c entries.c files.c history.c maintenance.c schema.c sha256.c store.c
  remote/backend.c remote/envelope.c remote/health.c remote/lookup.c remote/push.c
  remote/remote.c remote/transfer_pool.c remote/uploader.c)
target_link_libraries(cache PUBLIC proto Threads::Threads PkgConfig::libuv PkgConfig::sqlite3
  PkgConfig::libzstd PkgConfig::libcrypto)

if(HAS_TEAM_CACHE)
  file(GLOB backends CONFIGURE_DEPENDS remote/backends/*.c)
  if(WIN32)
    list(TRANSFORM backends REPLACE "/redis.c$" /windows/redis.c)
  endif()
  target_sources(cache PRIVATE ${backends})
  target_link_libraries(cache PUBLIC PkgConfig::TEAM_CACHE)
endif()
if(HAS_REDIS)
  target_sources(cache PRIVATE remote/redis_connect.c)
  target_link_libraries(cache PUBLIC $<TARGET_NAME_IF_EXISTS:PkgConfig::REDIS_TLS>)
endif()
