# Each program here, and each example of a lesson, states in its first line what mpisim must say of it.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp *.f *.f90 *.F90 *.py)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/report/lessons/*.md)

function(mpisim_expectation_test name file)
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} -DMPISIM=${PROJECT_BINARY_DIR}/bin/mpisim -DINPUT=${file}
                   -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/expect.cmake)
  set_tests_properties(${name} PROPERTIES TIMEOUT ${MPISIM_PATIENCE})
endfunction()

foreach(program ${programs})
  mpisim_expectation_test(programs/${program} ${CMAKE_CURRENT_SOURCE_DIR}/${program})
endforeach()
foreach(lesson ${lessons})
  cmake_path(GET lesson STEM code)
  mpisim_expectation_test(lessons/${code} ${lesson})
endforeach()
