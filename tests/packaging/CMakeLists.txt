find_package(PkgConfig REQUIRED)
pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)
add_executable(as_in_container container/as_in_container.cpp)
target_link_libraries(as_in_container PRIVATE PkgConfig::libseccomp)

mpisim_unit_tests(packaging_tests test_support nlohmann_json::nlohmann_json)
target_compile_definitions(packaging_tests PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}")
add_dependencies(packaging_tests as_in_container mpisim_completion mpisim_manual)
