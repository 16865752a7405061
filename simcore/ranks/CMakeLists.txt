# Ranks as fibers in one process.
find_library(BOOST_CONTEXT_ARCHIVE libboost_context.a REQUIRED)
mpisim_sources(sources .)
add_library(simcore_ranks STATIC ${sources})
target_compile_options(simcore_ranks PRIVATE -fno-plt)
target_link_libraries(simcore_ranks PUBLIC simcore_data PRIVATE ${BOOST_CONTEXT_ARCHIVE})
