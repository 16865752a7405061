add_library(test_support STATIC command.cpp)
target_compile_options(test_support PRIVATE -O0)
target_compile_definitions(test_support PRIVATE MPISIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           MPISIM_BUILD_DIR="${PROJECT_BINARY_DIR}" MPISIM_PATIENCE="${MPISIM_PATIENCE}")
target_link_libraries(test_support PUBLIC report)
add_dependencies(test_support mpisim)
