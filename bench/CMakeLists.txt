set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(bench OBJECT lines.c)
target_link_libraries(bench PUBLIC client)

add_executable(bench-spawn spawn.c)
target_link_libraries(bench-spawn PRIVATE bench)

# With the workers' allocator, so that the limit is the hardest one.
add_executable(bench-bare bare.c "${PROJECT_SOURCE_DIR}/daemon/worker/configure.c")
target_link_libraries(bench-bare PRIVATE bench worker builtin_shaderc)
