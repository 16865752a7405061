find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
find_path(MPISIM_TOML_HEADERS toml++/toml.h REQUIRED)

mpisim_sources(sources .)
add_library(course STATIC ${sources})
target_include_directories(course SYSTEM PRIVATE ${MPISIM_TOML_HEADERS})
target_link_libraries(course PUBLIC report PRIVATE platforms toolchain pugixml::pugixml PkgConfig::libelf
                      PkgConfig::libarchive PkgConfig::re2)
target_compile_definitions(course PRIVATE MPISIM_VERSION="${PROJECT_VERSION}")
# Only the comparison of outputs takes time; the rest is built for a short compile.
target_compile_options(course PRIVATE -O0)
set_source_files_properties(output_line.cpp output_match.cpp PROPERTIES COMPILE_OPTIONS -O1)

configure_file(cmake/mpisim-config.cmake ${PROJECT_BINARY_DIR}/share/cmake/mpisim/mpisim-config.cmake COPYONLY)
foreach(sample github-actions.yml slurm-array.sh)
  configure_file(ci/${sample} ${MPISIM_SHARE_DIR}/ci/${sample} COPYONLY)
endforeach()
