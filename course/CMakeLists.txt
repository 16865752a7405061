find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

mpisim_sources(sources .)
add_library(course STATIC ${sources})
target_link_libraries(course PUBLIC report PRIVATE PkgConfig::libelf)
target_compile_options(course PRIVATE -O1)
