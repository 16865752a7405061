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

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/mpisim)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/link_command.cmake)
set(CPACK_PACKAGE_CONTACT "The mpisim project")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs unmodified MPI programs on modelled hardware, explores every outcome that\nMPI allows, and explains each deadlock or misuse at its source line.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, g++, gfortran, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, gdb, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clang)
include(CPack)
