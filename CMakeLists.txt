cmake_minimum_required(VERSION 3.25)
project(mpisim VERSION 0.1.0 DESCRIPTION "A deterministic MPI simulator for teaching and debugging"
        LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the shape of an installed one: bin, lib/mpisim and share/mpisim.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(MPISIM_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/mpisim)
set(MPISIM_SHARE_DIR ${PROJECT_BINARY_DIR}/share/mpisim)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Boost REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Sets VARIABLE to the C++ sources in and below the given folders.
function(mpisim_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

include(CTest)
foreach(folder simcore platforms mpi_shim report toolchain course cli)
  add_subdirectory(${folder})
endforeach()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
