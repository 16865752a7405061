# The libraries that stand in for those of other MPIs. docs/internals/interfaces.md explains them.
add_executable(mpisim_abi_generator generator.cpp signatures.cpp library_sources.cpp)
target_link_libraries(mpisim_abi_generator PRIVATE mpisim_fortran_routines)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
add_executable(mpisim_hide_mpi_names hide_mpi_names.cpp)
target_link_libraries(mpisim_hide_mpi_names PRIVATE PkgConfig::libelf)
target_compile_options(mpisim_abi_generator PRIVATE -O0)
set_target_properties(mpisim_abi_generator mpisim_hide_mpi_names PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(here ${generated}/mpi_shim/abi)
file(MAKE_DIRECTORY ${here})
set(made signatures.cpp signature_names.hpp c_entry_points.cpp mpich.cpp openmpi.cpp openmpi_fortran.cpp)
list(TRANSFORM made PREPEND ${here}/)
add_custom_command(
  OUTPUT stamp
  BYPRODUCTS ${made}
  COMMAND mpisim_abi_generator ${PROJECT_SOURCE_DIR}/mpi_shim/table ${CMAKE_CURRENT_SOURCE_DIR} ${here}
  COMMAND ${CMAKE_COMMAND} -E touch stamp
  DEPENDS mpisim_abi_generator ${MPISIM_TABLE_FILES} mpich.facts openmpi.facts
  COMMENT "Generating the other binary interfaces"
  VERBATIM)
add_custom_target(mpisim_abi_generated DEPENDS stamp)

add_library(mpisim_signatures OBJECT ${here}/signatures.cpp)
add_library(mpisim_abi_entry_points OBJECT ${here}/c_entry_points.cpp)
foreach(target mpisim_signatures mpisim_abi_entry_points mpisim_runtime)
  add_dependencies(${target} mpisim_abi_generated)
endforeach()
target_link_libraries(mpisim_runtime PRIVATE mpisim_signatures)
# Hundreds of thin functions, each of which must keep its frame. A switch needs no relocations; a table would.
set(thin -O0 -fno-exceptions -fno-plt)
target_compile_options(mpisim_signatures PRIVATE ${thin})
target_compile_options(mpisim_abi_entry_points PRIVATE ${thin})

add_library(mpisim_redirect MODULE redirect.cpp)
set_target_properties(mpisim_redirect PROPERTIES PREFIX "" OUTPUT_NAME redirect_mpi
                      LIBRARY_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR})
target_compile_options(mpisim_redirect PRIVATE -fno-builtin -fno-exceptions -fno-stack-protector)
target_link_options(mpisim_redirect PRIVATE -nostdlib LINKER:--no-undefined LINKER:-Bsymbolic)

set(preloaded ${MPISIM_PRIVATE_DIR}/libmpisim_preload.so)
add_custom_command(
  OUTPUT ${preloaded}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:mpisim_runtime> preload.so
  COMMAND mpisim_hide_mpi_names preload.so
  COMMAND ${CMAKE_COMMAND} -E rename preload.so ${preloaded}
  DEPENDS mpisim_runtime mpisim_hide_mpi_names
  COMMENT "Making the runtime for programs built for other MPIs"
  VERBATIM)
add_custom_target(mpisim_interfaces ALL DEPENDS ${preloaded})
add_dependencies(mpisim_interfaces mpisim_redirect)

# Builds lib/mpisim/abi/FOLDER/NAME from the sources that follow.
function(mpisim_interface target folder name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name} BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH $ORIGIN/../..
                        LIBRARY_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR}/abi/${folder})
  target_compile_options(${target} PRIVATE ${thin})
  target_link_libraries(${target} PRIVATE mpisim_runtime)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  add_dependencies(${target} mpisim_abi_generated)
  add_dependencies(mpisim_interfaces ${target})
endfunction()

set(c_entry_points $<TARGET_OBJECTS:mpisim_abi_entry_points>)
mpisim_interface(mpisim_abi_standard standard libmpi_abi.so.1 standard.cpp ${c_entry_points})
mpisim_interface(mpisim_abi_mpich mpich libmpi.so.12 ${here}/mpich.cpp ${c_entry_points})
mpisim_interface(mpisim_abi_openmpi openmpi libmpi.so.40 ${here}/openmpi.cpp ${c_entry_points})
mpisim_interface(mpisim_abi_openmpi_fortran openmpi libmpi_mpifh.so.40 ${here}/openmpi_fortran.cpp)
target_link_libraries(mpisim_abi_openmpi_fortran PRIVATE -Wl,--no-as-needed mpisim_abi_openmpi -Wl,--as-needed)
file(MAKE_DIRECTORY ${MPISIM_PRIVATE_DIR}/abi/mpich)
file(CREATE_LINK libmpi.so.12 ${MPISIM_PRIVATE_DIR}/abi/mpich/libmpich.so.12 SYMBOLIC)
