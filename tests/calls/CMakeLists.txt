# If this fails, build the target update_calls_page.
add_test(NAME calls_page_is_current
         COMMAND ${CMAKE_COMMAND} -E compare_files ${PROJECT_BINARY_DIR}/mpi_shim/generated/calls.md
                 ${PROJECT_SOURCE_DIR}/docs/calls.md)

set(strict -pedantic-errors -Wall -Wextra -Werror -fsyntax-only ${MPISIM_PRIVATE_DIR}/include/mpi.h)
add_test(NAME mpi_h_is_c89 COMMAND ${CMAKE_C_COMPILER} -x c -std=c89 -Wstrict-prototypes ${strict})
add_test(NAME mpi_h_is_cxx98 COMMAND ${CMAKE_CXX_COMPILER} -x c++ -std=c++98 ${strict})

add_test(NAME every_call_is_tested
         COMMAND ${CMAKE_COMMAND} -DCALLS_PAGE=${PROJECT_BINARY_DIR}/mpi_shim/generated/calls.md
                 -DPROGRAMS=${PROJECT_SOURCE_DIR}/tests/programs -DCC=${CMAKE_C_COMPILER}
                 -DMPI_INCLUDE=${MPISIM_PRIVATE_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/every_call_is_tested.cmake)

add_test(NAME refused_call_is_named_by_the_linker
         COMMAND ${PROJECT_BINARY_DIR}/bin/mpicc ${CMAKE_CURRENT_SOURCE_DIR}/spawns.c -o spawns)
set_tests_properties(refused_call_is_named_by_the_linker PROPERTIES
                     PASS_REGULAR_EXPRESSION "mpisim_does_not_support_MPI_Comm_spawn.*ld returned 1")
