find_package(ZLIB REQUIRED)
find_file(MPISIM_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist NO_DEFAULT_PATH REQUIRED
          DOC "D3 version 5, as in Debian's node-d3")

file(GLOB parts CONFIGURE_DEPENDS page/*)
foreach(page execution.html scaling.html)
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page/${page} -DOUTPUT=${page} -DD3=${MPISIM_D3} -P
            ${CMAKE_CURRENT_SOURCE_DIR}/inline_page.cmake
    DEPENDS ${parts} ${MPISIM_D3} inline_page.cmake)
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/${page})
endforeach()

# Pages and traces of executions.
mpisim_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/../trace)
add_library(report_pictures STATIC ${sources} ${pages})
set_source_files_properties(page.cpp PROPERTIES OBJECT_DEPENDS "${pages}"
                                                COMPILE_DEFINITIONS MPISIM_PAGES="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(report_pictures PUBLIC report PRIVATE simcore ZLIB::ZLIB)
