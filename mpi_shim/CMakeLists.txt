# libmpisim.so: the MPI library that users link, with the engine inside it.
mpisim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/mpi_shim/(\\./)?(generator|fortran|cxx|abi/libraries)/")
add_library(mpisim_runtime SHARED ${sources})
set_target_properties(mpisim_runtime PROPERTIES OUTPUT_NAME mpisim
                      LIBRARY_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR})
target_link_libraries(mpisim_runtime PRIVATE simcore simcore_ranks platforms)
target_compile_options(mpisim_runtime PRIVATE -fno-plt)
# Its own hidden C++ runtime keeps the engine apart from the one whose state each rank owns, and
# spares C programs the time to load one. Binding at once keeps the loader off the ranks' stacks.
target_link_options(mpisim_runtime PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,libstdc++.a:libgcc.a:libgcc_eh.a
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic-functions LINKER:-z,now LINKER:--as-needed)

include(libc/system_call_names.cmake)
include(generate.cmake)
add_subdirectory(fortran)
add_subdirectory(cxx)
add_subdirectory(abi/libraries)
