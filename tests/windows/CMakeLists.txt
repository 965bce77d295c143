# The programs that tests/e2e/test_windows.py runs.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_executable(stand-in stand_in.c)
target_link_libraries(stand-in PRIVATE manifest)

# It has no manifest, so its code page is not UTF-8.
add_executable(api-user api_user.c)
target_link_libraries(api-user PRIVATE libshaderd)
