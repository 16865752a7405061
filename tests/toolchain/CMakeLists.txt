mpisim_unit_tests(toolchain_tests toolchain test_support)
target_compile_definitions(toolchain_tests PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}")
add_dependencies(toolchain_tests mpisim_runtime)
