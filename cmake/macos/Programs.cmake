# What the workers need on macOS.

get_directory_property(workers DIRECTORY daemon DEFINITION WORKERS)
foreach(worker IN LISTS workers)
  # The main thread's stack cannot grow once a program runs. This is LIMIT_WORKER_STACK_SIZE.
  target_link_options(${worker} PRIVATE LINKER:-stack_size,0x4000000)
  # A worker's operator new replaces that of libc++ only if the linker sees both.
  target_link_libraries(${worker} PRIVATE stdc++)
endforeach()
