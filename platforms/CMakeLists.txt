find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)

file(GLOB sources CONFIGURE_DEPENDS *.cpp models/*.cpp topologies/*.cpp xml/*.cpp)
add_library(platforms STATIC ${sources})
target_link_libraries(platforms PUBLIC fmt::fmt-header-only PRIVATE pugixml::pugixml ${CMAKE_DL_LIBS})
