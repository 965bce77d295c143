add_library(cache STATIC
  db.c entries.c files.c history.c compressor.c schema.c sha256.c store.c maintenance.c
  remote/envelope.c remote/lookup.c remote/health.c remote/http.c remote/transfer_pool.c remote/redis.c
  remote/remote.c remote/s3.c remote/uploader.c)
target_link_libraries(cache PUBLIC proto Threads::Threads PkgConfig::libuv PkgConfig::sqlite3
  PkgConfig::libzstd PkgConfig::libcrypto PkgConfig::libcurl PkgConfig::hiredis)
