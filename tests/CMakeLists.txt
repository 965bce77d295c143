if(SHADERD_FUZZ)
  foreach(name wire scan command_line manifest)
    add_executable(fuzz-${name} fuzz/${name}.c)
    target_link_libraries(fuzz-${name} PRIVATE commands daemon)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
    add_test(NAME fuzz-${name} COMMAND sh -c [[exec "$@" "-seed=${TEST_SEED:-1}"]] sh
      $<TARGET_FILE:fuzz-${name}> -runs=50000 -verbosity=0
      "-dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/words.dict")
  endforeach()
endif()

pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
find_program(PYTEST NAMES pytest-3 pytest)
if(NOT cmocka_FOUND OR NOT PYTEST)
  message(STATUS "The tests need cmocka and pytest, and are not built")
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
foreach(name base wire key scan store lookup released scheduler shared_compile zeroed_new)
  add_executable(unit-${name} unit/${name}.c)
  target_link_libraries(unit-${name} PRIVATE client daemon PkgConfig::cmocka)
  add_test(NAME unit-${name} COMMAND unit-${name}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
endforeach()
foreach(name scheduler shared_compile)
  target_link_options(unit-${name} PRIVATE LINKER:--wrap=clock_now_us)
endforeach()
target_link_libraries(unit-zeroed_new PRIVATE worker)

# The end-to-end tests run these.
add_executable(api-test programs/api_test.c)
target_link_libraries(api-test PRIVATE libshaderd PkgConfig::cmocka Threads::Threads)
add_library(faults MODULE programs/faults.c)
target_compile_options(faults PRIVATE -fno-sanitize=all -fvisibility=default)
target_link_options(faults PRIVATE -fno-sanitize=all)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})

add_test(NAME end-to-end WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/e2e"
  COMMAND "${PYTEST}" -q -n 3 -p no:cacheprovider -rs "--build=${PROJECT_BINARY_DIR}")
set_tests_properties(end-to-end PROPERTIES ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 TIMEOUT 1200)
