# Makes mpi.h and the entry points from the table of calls, and adds them to mpisim_runtime.
add_library(mpisim_table STATIC generator/table.cpp)
target_link_libraries(mpisim_table PUBLIC support)
add_executable(mpisim_generator generator/main.cpp generator/outputs.cpp)
target_link_libraries(mpisim_generator PRIVATE mpisim_table)
target_compile_options(mpisim_table PRIVATE -O0)
target_compile_options(mpisim_generator PRIVATE -O0)
set_target_properties(mpisim_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(public_header ${MPISIM_PRIVATE_DIR}/include/mpi.h)
file(MAKE_DIRECTORY ${generated}/mpi_shim/api ${MPISIM_PRIVATE_DIR}/include)
file(GLOB families CONFIGURE_DEPENDS table/*.calls)
set(MPISIM_TABLE_FILES ${families} ${CMAKE_CURRENT_SOURCE_DIR}/table/constants.table)

set(entry_points)
set(outputs ${public_header} ${generated}/mpi.h ${generated}/calls.md ${generated}/mpi_shim/api/constant_names.inc
            ${generated}/mpi_shim/api/call_names.inc)
foreach(family ${families})
  cmake_path(GET family STEM name)
  list(APPEND entry_points ${generated}/mpi_shim/api/${name}.cpp)
  list(APPEND outputs ${generated}/mpi_shim/api/${name}.hpp)
endforeach()

# The generator leaves unchanged files alone, so a stamp tells when it last ran.
add_custom_command(
  OUTPUT ${generated}/stamp
  BYPRODUCTS ${outputs} ${entry_points}
  COMMAND mpisim_generator ${CMAKE_CURRENT_SOURCE_DIR}/table ${public_header} ${generated}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS mpisim_generator ${MPISIM_TABLE_FILES} table/mpi.h.in
  COMMENT "Generating mpi.h and the entry points"
  VERBATIM)
add_custom_target(mpisim_generated DEPENDS ${generated}/stamp)
add_custom_target(update_calls_page VERBATIM
                  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/calls.md ${PROJECT_SOURCE_DIR}/docs/calls.md)
add_dependencies(update_calls_page mpisim_generated)

add_dependencies(mpisim_runtime mpisim_generated)
target_sources(mpisim_runtime PRIVATE ${entry_points})
target_include_directories(mpisim_runtime PRIVATE ${generated})
set_property(SOURCE core/environment.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             MPISIM_LIBRARY_VERSION="${PROJECT_VERSION}")
