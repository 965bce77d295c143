set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(bench OBJECT lines.c)
target_link_libraries(bench PUBLIC client)

add_executable(bench-spawn spawn.c)
target_link_libraries(bench-spawn PRIVATE bench)

add_executable(bench-delay delay.c)
target_link_libraries(bench-delay PRIVATE bench PkgConfig::libuv)

# With the workers' allocator, so that the limit is the hardest one.
add_executable(bench-bare bare.c "${PROJECT_SOURCE_DIR}/daemon/worker/configure.c")
target_link_libraries(bench-bare PRIVATE bench worker builtin_shaderc)

# The queue's tests use it too. Each function of libshaderc's that it leaves out does nothing.
add_library(timed-shaderc MODULE timed_shaderc.c)
set_target_properties(timed-shaderc PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(timed-shaderc SYSTEM PRIVATE
  "${SHADERC_INCLUDE_DIR}" "${SPIRV_HEADERS_INCLUDE_DIR}")
target_compile_options(timed-shaderc PRIVATE -fno-sanitize=all -fvisibility=default)
target_link_options(timed-shaderc PRIVATE -fno-sanitize=all)
file(READ timed_shaderc.c defined)
file(READ "${PROJECT_SOURCE_DIR}/daemon/worker/shaderc_api.h" api)
string(REGEX MATCHALL " X\\([a-z0-9_]+\\)" functions "${api}")
list(TRANSFORM functions REPLACE " X\\((.*)\\)" "shaderc_\\1")
foreach(function ${functions})
  if(NOT defined MATCHES "${function}\\(")
    target_link_options(timed-shaderc PRIVATE "LINKER:--defsym=${function}=timed_shaderc_nothing")
  endif()
endforeach()
