add_library(toolchain STATIC compiler.cpp layout.cpp)
target_compile_definitions(toolchain PRIVATE MPISIM_VERSION="${PROJECT_VERSION}")

add_executable(mpicc wrapper_main.cpp)
target_link_libraries(mpicc PRIVATE toolchain)
foreach(name mpicxx mpic++ mpifort mpif90 mpif77)
  add_custom_command(TARGET mpicc POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink mpicc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()

configure_file(mpisim.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/mpisim.pc @ONLY)
