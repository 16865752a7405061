file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(report PRIVATE ${sources})
