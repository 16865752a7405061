find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)

file(GLOB sources CONFIGURE_DEPENDS *.cpp models/*.cpp topologies/*.cpp xml/*.cpp)
add_library(platforms STATIC ${sources})
target_link_libraries(platforms PUBLIC simcore_data PRIVATE pugixml::pugixml ${CMAKE_DL_LIBS})


# The only code that links SimGrid. It runs as a process of its own.
add_executable(mpisim-routes simgrid/route_server.cpp)
target_link_libraries(mpisim-routes PRIVATE PkgConfig::SIMGRID)
set_target_properties(mpisim-routes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MPISIM_PRIVATE_DIR})
add_dependencies(platforms mpisim-routes)
