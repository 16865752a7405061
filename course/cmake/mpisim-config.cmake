# find_package(mpisim) gives the executable target mpisim::mpisim and this function:
#
#   mpisim_add_test(NAME name SCENARIOS path... [OPTIONS option...])
#   mpisim_add_test(NAME name TARGET target RANKS count... [ARGS argument...] [OPTIONS option...])
#
# The first form registers `mpisim test`, which compiles what its scenarios name. The second registers
# `mpisim check` of a target that was built against mpisim, as the test name.COUNT for each count.
cmake_policy(VERSION 3.16...3.25)

if(NOT TARGET mpisim::mpisim)
  get_filename_component(_mpisim_command "${CMAKE_CURRENT_LIST_DIR}/../../../bin/mpisim" ABSOLUTE)
  add_executable(mpisim::mpisim IMPORTED)
  set_target_properties(mpisim::mpisim PROPERTIES IMPORTED_LOCATION "${_mpisim_command}")
  unset(_mpisim_command)
endif()

function(mpisim_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;TARGET" "SCENARIOS;RANKS;ARGS;OPTIONS")
  if(DEFINED test_UNPARSED_ARGUMENTS OR NOT DEFINED test_NAME)
    message(FATAL_ERROR "mpisim_add_test takes NAME, and then SCENARIOS or TARGET and RANKS")
  endif()
  # CTest decides how many tests run at once.
  set(options --jobs 1 --schedule-dir "${CMAKE_CURRENT_BINARY_DIR}/mpisim-schedules" ${test_OPTIONS})
  if(DEFINED test_SCENARIOS AND NOT DEFINED test_TARGET AND NOT DEFINED test_RANKS AND NOT DEFINED test_ARGS)
    add_test(NAME "${test_NAME}" COMMAND mpisim::mpisim test ${options} ${test_SCENARIOS}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  elseif(DEFINED test_TARGET AND DEFINED test_RANKS AND NOT DEFINED test_SCENARIOS)
    foreach(count IN LISTS test_RANKS)
      add_test(NAME "${test_NAME}.${count}"
               COMMAND mpisim::mpisim check -n ${count} ${options} "$<TARGET_FILE:${test_TARGET}>" ${test_ARGS})
    endforeach()
  else()
    message(FATAL_ERROR "mpisim_add_test(${test_NAME}): give either SCENARIOS, or TARGET and RANKS")
  endif()
endfunction()
