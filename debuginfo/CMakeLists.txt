# What the program's debug information and source text say about an address.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

mpisim_sources(sources .)
add_library(debuginfo STATIC ${sources})
target_link_libraries(debuginfo PUBLIC simcore_data PRIVATE PkgConfig::libdw)
target_compile_options(debuginfo PRIVATE -O1)
