mpisim_unit_tests(toolchain_tests toolchain support test_support)
target_compile_definitions(toolchain_tests PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}")
add_dependencies(toolchain_tests mpisim_runtime)

set(runtime simcore/base/hook_area.cpp mpi_shim/watch/hooks.cpp
            mpi_shim/watch/${CMAKE_SYSTEM_PROCESSOR}/routines.cpp)
list(TRANSFORM runtime PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(hooks_alone SHARED hooks/alone.cpp ${runtime})
set_target_properties(hooks_alone PROPERTIES NO_SONAME ON)
target_compile_definitions(toolchain_tests PRIVATE HOOKS_ALONE="$<TARGET_FILE:hooks_alone>")
add_dependencies(toolchain_tests hooks_alone)
