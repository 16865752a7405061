mpisim_unit_tests(platforms_tests platforms simcore test_support)
# The tests look for mpisim-routes beside themselves, as libmpisim.so does.
file(CREATE_LINK ${MPISIM_PRIVATE_DIR}/mpisim-routes ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpisim-routes SYMBOLIC)
