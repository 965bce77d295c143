# What macOS adds to, or changes in, ../Flags.cmake.

# macOS has its own names for the times in `struct stat`.
add_compile_definitions(_DARWIN_C_SOURCE st_mtim=st_mtimespec st_ctim=st_ctimespec)
# Apple's linker takes none of GNU's options.
set_directory_properties(PROPERTIES LINK_OPTIONS "")

# The C++ runtime is libc++. This target stands in wherever the build links libstdc++.
find_library(CXX_RUNTIME c++ REQUIRED)
add_library(stdc++ INTERFACE)
target_link_libraries(stdc++ INTERFACE "${CXX_RUNTIME}")
