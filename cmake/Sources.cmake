# add_source_folders(TARGET FOLDER...) compiles every C file of each folder into the target, with
# those of the folder's subfolder for this system. A new file therefore needs no line of CMake.
function(add_source_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
  foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
      "${folder}/*.c" "${folder}/${SYSTEM}/*.c")
    list(TRANSFORM sources REPLACE "^\\./" "")
    list(REMOVE_ITEM sources "" ${arg_EXCEPT})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()
