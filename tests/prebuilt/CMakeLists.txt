# Programs from the compilers of MPICH and Open MPI, held to the expectation in their first line.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*.*)
foreach(mpi mpich openmpi)
  foreach(program ${programs})
    add_test(NAME prebuilt/${mpi}/${program}
             COMMAND ${CMAKE_COMMAND} -DMPISIM=${PROJECT_BINARY_DIR}/bin/mpisim -DOTHER_MPI=${mpi}
                     -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/programs/${program}
                     -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${mpi}/${program}
                     -P ${PROJECT_SOURCE_DIR}/tests/programs/expect.cmake)
  endforeach()
endforeach()

foreach(name hdf5 fftw mixes)
  add_test(NAME prebuilt/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries ${PROJECT_BINARY_DIR} ${name})
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT ${MPISIM_PATIENCE})
# Open MPI 5 has no C++ bindings.
set_tests_properties(prebuilt/openmpi/classes.cpp PROPERTIES SKIP_REGULAR_EXPRESSION "MPI[^ ]+ has not been declared")
