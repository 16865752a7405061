# Ranks as fibers in one process.
file(GLOB sources CONFIGURE_DEPENDS *.cpp heap/*.cpp ${CMAKE_SYSTEM_PROCESSOR}/*.cpp)
add_library(simcore_ranks STATIC ${sources})
target_compile_options(simcore_ranks PRIVATE -fno-plt)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(simcore_ranks PRIVATE -mno-red-zone) # for machine::switchStacks
endif()
target_link_libraries(simcore_ranks PUBLIC simcore_data)
