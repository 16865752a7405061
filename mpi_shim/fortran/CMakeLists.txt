# The Fortran entry points are C++ inside libmpisim.so. mpif.h and the modules only declare them.
add_library(mpisim_fortran_routines STATIC generator/routine.cpp)
target_link_libraries(mpisim_fortran_routines PUBLIC mpisim_table)
target_compile_options(mpisim_fortran_routines PRIVATE -O0)
add_executable(mpisim_fortran_generator generator/main.cpp generator/entry_points.cpp generator/declarations.cpp)
target_link_libraries(mpisim_fortran_generator PRIVATE mpisim_fortran_routines)
target_compile_options(mpisim_fortran_generator PRIVATE -O0)
set_target_properties(mpisim_fortran_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(headers ${MPISIM_PRIVATE_DIR}/include)
file(GLOB templates CONFIGURE_DEPENDS templates/*.in)
add_custom_command(
  OUTPUT stamp
  BYPRODUCTS entry_points.cpp modules.f90 mpif.h ${headers}/mpif.h
  COMMAND mpisim_fortran_generator ${PROJECT_SOURCE_DIR}/mpi_shim/table ${CMAKE_CURRENT_SOURCE_DIR}/templates
          ${here}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different mpif.h ${headers}
  COMMAND ${CMAKE_COMMAND} -E touch stamp
  DEPENDS mpisim_fortran_generator ${MPISIM_TABLE_FILES} ${templates}
  COMMENT "Generating the Fortran bindings"
  VERBATIM)

find_program(MPISIM_GFORTRAN gfortran REQUIRED)
add_custom_command(
  OUTPUT modules.stamp
  BYPRODUCTS ${headers}/mpi.mod ${headers}/mpi_f08.mod ${headers}/mpisim_shared.mod
  COMMAND ${MPISIM_GFORTRAN} -fsyntax-only -J${headers} modules.f90
  COMMAND ${CMAKE_COMMAND} -E touch modules.stamp
  DEPENDS ${here}/modules.f90
  COMMENT "Compiling the Fortran modules"
  VERBATIM)
add_custom_target(mpisim_fortran_declarations DEPENDS stamp modules.stamp)

add_library(mpisim_fortran OBJECT arguments.cpp callbacks.cpp ${here}/entry_points.cpp)
add_dependencies(mpisim_fortran mpisim_generated mpisim_fortran_declarations)
target_include_directories(mpisim_fortran PRIVATE ${headers})
target_compile_definitions(mpisim_fortran PRIVATE MPISIM_SKIP_MPICXX)
target_compile_options(mpisim_fortran PRIVATE -fno-plt)
# The hundreds of thin functions gain nothing from more effort, and each must keep its frame.
set_source_files_properties(${here}/entry_points.cpp PROPERTIES COMPILE_OPTIONS
                            "-O1;-fno-exceptions;-fno-optimize-sibling-calls;-Wno-cast-function-type")
target_link_libraries(mpisim_runtime PRIVATE mpisim_fortran)
