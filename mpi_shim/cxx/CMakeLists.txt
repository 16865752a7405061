add_executable(mpisim_cxx_generator generator.cpp)
target_link_libraries(mpisim_cxx_generator PRIVATE mpisim_table)
target_compile_options(mpisim_cxx_generator PRIVATE -O0)
set_target_properties(mpisim_cxx_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(headers ${MPISIM_PRIVATE_DIR}/include)
configure_file(mpicxx_callbacks.h ${headers} COPYONLY)
add_custom_command(
  OUTPUT stamp
  BYPRODUCTS ${headers}/mpicxx.h
  COMMAND mpisim_cxx_generator ${PROJECT_SOURCE_DIR}/mpi_shim/table ${CMAKE_CURRENT_SOURCE_DIR}/mpicxx.h.in
          ${headers}/mpicxx.h
  COMMAND ${CMAKE_COMMAND} -E touch stamp
  DEPENDS mpisim_cxx_generator ${MPISIM_TABLE_FILES} mpicxx.h.in
  COMMENT "Generating mpicxx.h"
  VERBATIM)
add_custom_target(mpisim_cxx_header DEPENDS stamp)
add_dependencies(mpisim_runtime mpisim_cxx_header)
