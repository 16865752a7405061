mpisim_unit_tests(grid_tests)
target_sources(grid_tests PRIVATE ${PROJECT_SOURCE_DIR}/mpi_shim/topologies/grid.cpp)
