# Data that the worker and the command both handle.
mpisim_sources(sources base findings choice job)
add_library(simcore_data STATIC ${sources})

# MPI's rules and the two ways of driving them. Runs on any RankHost.
mpisim_sources(sources engine rules timing explore diagnosis files trace)
add_library(simcore STATIC ${sources})
target_link_libraries(simcore PUBLIC simcore_data)

add_subdirectory(ranks)
