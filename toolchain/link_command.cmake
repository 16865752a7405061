# Run by CPack. Of all the commands, only mpisim itself goes on the system's PATH.
string(REGEX REPLACE "${CPACK_PACKAGING_INSTALL_PREFIX}/?$" "" root "${CPACK_TEMPORARY_INSTALL_DIRECTORY}")
file(MAKE_DIRECTORY "${root}/usr/bin")
file(CREATE_LINK "../..${CPACK_PACKAGING_INSTALL_PREFIX}/bin/mpisim" "${root}/usr/bin/mpisim" SYMBOLIC)
