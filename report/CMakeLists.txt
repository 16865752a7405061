file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(report STATIC ${sources})
target_link_libraries(report PUBLIC debuginfo)
# Reports take little time to make, so they are built for a short compile.
target_compile_options(report PRIVATE -O1)
set_source_files_properties(json_report.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB lessons CONFIGURE_DEPENDS lessons/*.md)
file(REMOVE_RECURSE ${MPISIM_SHARE_DIR}/lessons)
file(MAKE_DIRECTORY ${MPISIM_SHARE_DIR}/lessons)
foreach(lesson ${lessons})
  configure_file(${lesson} ${MPISIM_SHARE_DIR}/lessons/ COPYONLY)
endforeach()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
