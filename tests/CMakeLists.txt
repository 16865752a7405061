find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# After this many seconds a command is taken to hang. A cross build's tests run on an emulator.
set(MPISIM_PATIENCE 180)
if(CMAKE_CROSSCOMPILING)
  set(MPISIM_PATIENCE 900)
endif()

# One GoogleTest executable from the sources directly in the calling folder.
function(mpisim_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARGN})
  # By its file, or a cross build would put its emulator first.
  add_test(NAME ${name} COMMAND $<TARGET_FILE:${name}> --gtest_brief=1)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
