# Chooses the source files for this system.

# Code that is not for every system lies in subfolders with these names. A file in a later folder
# replaces the file of the same name in an earlier one.
if(WIN32)
  set(SYSTEM_FOLDERS fallback windows)
elseif(APPLE)
  set(SYSTEM_FOLDERS fallback posix macos)
elseif(SHADERD_PORTABLE OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(SYSTEM_FOLDERS fallback posix elf)
else()
  set(SYSTEM_FOLDERS fallback posix elf linux)
endif()

# Sets `result` to the C files in the subfolders of `folder` that this system compiles.
function(find_system_sources result folder)
  set(chosen "")
  foreach(system IN LISTS SYSTEM_FOLDERS)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
      "${folder}/${system}/*.c")
    foreach(source IN LISTS sources)
      cmake_path(GET source STEM name)
      list(FILTER chosen EXCLUDE REGEX "/${name}\\.c$")
    endforeach()
    list(APPEND chosen ${sources})
  endforeach()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

# add_source_folders(TARGET FOLDER...) compiles every C file of each folder into the target, with
# those of the folder's subfolders for this system. A new file therefore needs no line of CMake.
function(add_source_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}/*.c")
    find_system_sources(system_sources "${folder}")
    list(APPEND sources ${system_sources})
    list(TRANSFORM sources REPLACE "^\\./" "")
    list(REMOVE_ITEM sources "" ${arg_EXCEPT})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()
