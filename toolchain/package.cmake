# The build tree already has the installed shape, and holds no path to itself.
# A prefix of its own keeps mpicc and mpiexec from hiding those of a real MPI.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX /opt/mpisim CACHE PATH "Where cmake --install puts mpisim" FORCE)
endif()
foreach(folder bin lib/mpisim lib/pkgconfig share)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/ DESTINATION ${folder} USE_SOURCE_PERMISSIONS)
endforeach()
foreach(folder docs scenarios tutorials)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION share/mpisim/${folder} OPTIONAL
          USE_SOURCE_PERMISSIONS)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/mpisim OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/editors/ DESTINATION share/mpisim/editors)

# Where bundle-libraries puts what a tarball carries. The old kind of search path serves the libraries' own needs
# too. The runtime has a folder of its own, or the programs that it hosts would load mpisim's copies.
function(mpisim_find_bundled_libraries)
  foreach(command mpisim mpicc mpisim-routes)
    target_link_options(${command} PRIVATE LINKER:--disable-new-dtags)
  endforeach()
  set_property(TARGET mpisim mpicc PROPERTY BUILD_RPATH "$ORIGIN/../lib/mpisim/bundled/commands")
  set_property(TARGET mpisim-routes PROPERTY BUILD_RPATH "$ORIGIN/bundled/commands")
  set_property(TARGET mpisim_runtime PROPERTY BUILD_RPATH "$ORIGIN/bundled/runtime")
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL mpisim_find_bundled_libraries)

# Saves what `mpisim COMMAND` prints as share/FILE.
function(mpisim_save_output command file)
  set(path ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${path} COMMAND mpisim ${command} > ${path} DEPENDS mpisim VERBATIM)
  add_custom_target(mpisim_${command} ALL DEPENDS ${path})
endfunction()
mpisim_save_output(completion bash-completion/completions/mpisim)
mpisim_save_output(manual man/man1/mpisim.1)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/mpisim)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/link_command.cmake)
set(CPACK_PACKAGE_CONTACT "The mpisim project")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs unmodified MPI programs on modelled hardware, explores every outcome that\nMPI allows, and explains each deadlock or misuse at its source line.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Or the stand-in for Open MPI would be taken to need the real one.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CPACK_PACKAGING_INSTALL_PREFIX}/lib/mpisim/abi/openmpi)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, g++, gfortran, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, gdb, make, python3-mpi4py")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clang)
include(CPack)
