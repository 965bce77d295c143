# Writes build_config.h.

set(size_t m)
if(WIN32)
  set(size_t y)
endif()
set(OPTIMIZER_RUN_SYMBOL
  _ZNK8spvtools9Optimizer3RunEPKj${size_t}PSt6vectorIjSaIjEEP23spv_optimizer_options_t)
file(RELATIVE_PATH BIN_TO_LIBEXEC "/${SHADERD_BINDIR}" "/${SHADERD_LIBEXECDIR}")
file(RELATIVE_PATH LIB_TO_BIN "/${SHADERD_LIBDIR}" "/${SHADERD_BINDIR}")

# Two builds talk to each other only if their messages, toolchains and optional parts are the same.
file(GLOB protocol_sources "${PROJECT_SOURCE_DIR}/proto/*.[ch]"
  "${PROJECT_SOURCE_DIR}/proto/platform/*/fork_protocol.h")
hash_files(protocol_digests ${protocol_sources})
string(SHA256 build_id "${protocol_digests}${BUILTIN_ID}${BUILTIN_LIBRARY}${VALIDATOR_ID}${HAS_TEAM_CACHE}${HAS_REDIS_TLS}")
string(SUBSTRING "${build_id}" 0 12 build_id)

if(WIN32 AND CMAKE_CROSSCOMPILING)
  # These paths are not the target's, where anyone could make them.
  set(COMPANION_GLSLC "")
  set(SHADERC_PREFIX "")
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/build_config.h.in" build_config.h @ONLY ESCAPE_QUOTES)
