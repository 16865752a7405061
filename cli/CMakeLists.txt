find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

mpisim_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(commands STATIC ${sources})
target_compile_options(commands PRIVATE -O1)
set_source_files_properties(calibration/processor_probes.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(commands PUBLIC MPISIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(commands PUBLIC course report toolchain platforms CLI11::CLI11 spdlog::spdlog
                      report_pictures)

add_executable(mpisim main.cpp)
# CLI11 takes several times as long to optimise as to compile.
target_compile_options(mpisim PRIVATE -O0)
target_link_libraries(mpisim PRIVATE commands)
target_link_options(mpisim PRIVATE LINKER:--as-needed)
add_dependencies(mpisim mpicc mpisim_interfaces)

foreach(name mpiexec mpirun)
  add_custom_command(TARGET mpisim POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink mpisim ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()

configure_file(commands.gdb ${MPISIM_SHARE_DIR}/commands.gdb COPYONLY)
configure_file(calibration/message_probe.c ${MPISIM_SHARE_DIR}/message_probe.c COPYONLY)
