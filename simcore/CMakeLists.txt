# Data that the worker and the command both handle.
mpisim_sources(sources base computing findings choice job link)
add_library(simcore_data STATIC ${sources})
find_package(tsl-robin-map REQUIRED)
target_link_libraries(simcore_data PUBLIC support tsl::robin_map)

# MPI's rules and the two ways of driving them. Runs on any RankHost.
mpisim_sources(sources engine protocol rules timing explore diagnosis files trace)
add_library(simcore STATIC ${sources})
target_link_libraries(simcore PUBLIC simcore_data)
# A message's whole way through a timed run is compiled as one piece. Above all that leaves few frames
# to return through after a switch of ranks, when every return is mispredicted.
file(GLOB hot timing/timed_*.cpp rules/world.cpp)
set_target_properties(simcore PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${hot} PROPERTIES UNITY_GROUP timed)
# Only ranks that are fibers need this one.
set_source_files_properties(protocol/port.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(ranks)

# Ranks in other processes than the engine's.
mpisim_sources(sources relay process)
add_library(simcore_processes STATIC ${sources})
target_compile_options(simcore_processes PRIVATE -fno-plt)
target_link_libraries(simcore_processes PUBLIC simcore simcore_ranks)
