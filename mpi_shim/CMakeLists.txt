# libmpisim.so: the MPI library that users link, with the engine inside it.
mpisim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/mpi_shim/(\\./)?(generator|fortran|cxx|abi/libraries)/")
add_library(mpisim_runtime SHARED ${sources})
set_target_properties(mpisim_runtime PROPERTIES OUTPUT_NAME mpisim
                      LIBRARY_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR})
target_link_libraries(mpisim_runtime PRIVATE simcore_processes platforms)
target_compile_options(mpisim_runtime PRIVATE -fno-plt)
# Its own hidden C++ runtime keeps the engine apart from the one whose state each rank owns, and
# spares C programs the time to load one. Binding at once keeps the loader off the ranks' stacks.
target_link_options(mpisim_runtime PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,libstdc++.a:libgcc.a:libgcc_eh.a
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic-functions LINKER:-z,now LINKER:--as-needed)

# The worker of a job whose ranks run in other processes. The library takes over before its main.
file(CONFIGURE OUTPUT worker_main.c CONTENT "int main(void) { return 1; }\n")
add_executable(mpisim-worker ${CMAKE_CURRENT_BINARY_DIR}/worker_main.c)
target_link_options(mpisim-worker PRIVATE LINKER:--no-as-needed)
target_link_libraries(mpisim-worker PRIVATE mpisim_runtime)
set_target_properties(mpisim-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")

include(libc/system_call_names.cmake)
include(generate.cmake)
add_subdirectory(fortran)
add_subdirectory(cxx)
add_subdirectory(abi/libraries)
