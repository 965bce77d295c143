# What Windows adds to, or changes in, ../Flags.cmake.

enable_language(RC)
add_compile_definitions(WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
if(MSVC)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "/W3;/utf-8" LINK_OPTIONS /MANIFEST:NO)
  add_compile_options($<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics>)
else()
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
  # A worker is in a folder of its own, where it would not find mingw's DLLs.
  add_link_options(-static)
endif()
