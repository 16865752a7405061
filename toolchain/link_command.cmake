# Run by CPack. Of all the commands, only mpisim itself goes on the system's PATH, with its manual and completion.
string(REGEX REPLACE "${CPACK_PACKAGING_INSTALL_PREFIX}/?$" "" root "${CPACK_TEMPORARY_INSTALL_DIRECTORY}")
foreach(file bin/mpisim share/man/man1/mpisim.1 share/bash-completion/completions/mpisim)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY "${root}/usr/${folder}")
  file(RELATIVE_PATH target "/usr/${folder}" "${CPACK_PACKAGING_INSTALL_PREFIX}/${file}")
  file(CREATE_LINK "${target}" "${root}/usr/${file}" SYMBOLIC)
endforeach()
