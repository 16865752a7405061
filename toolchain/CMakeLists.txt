find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

add_library(toolchain STATIC compiler.cpp layout.cpp uncounted.cpp)
target_link_libraries(toolchain PUBLIC support PRIVATE PkgConfig::libelf)
target_compile_options(toolchain PRIVATE -O1)
target_compile_definitions(toolchain PRIVATE MPISIM_VERSION="${PROJECT_VERSION}")

add_executable(mpicc wrapper_main.cpp)
target_link_libraries(mpicc PRIVATE toolchain)
target_link_options(mpicc PRIVATE LINKER:--as-needed)
foreach(name mpicxx mpic++ mpifort mpif90 mpif77)
  add_custom_command(TARGET mpicc POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink mpicc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()

configure_file(mpisim.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/mpisim.pc @ONLY)

mpisim_sources(sources rewriting)
add_library(count_instructions MODULE ${sources})
# A compiler brings its own copy of the C++ library, of any age.
target_link_options(count_instructions PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,ALL LINKER:-Bsymbolic LINKER:--gc-sections)
set_target_properties(count_instructions PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR})
add_dependencies(mpicc count_instructions)

configure_file(${PROJECT_SOURCE_DIR}/mpi_shim/skeleton/mpisim.h ${MPISIM_PRIVATE_DIR}/include/mpisim.h COPYONLY)

include(package.cmake)
