# Files, text and refusals, for every other part.
mpisim_sources(sources .)
add_library(support STATIC ${sources})
