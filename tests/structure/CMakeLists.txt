foreach(subject includes links processors)
  add_test(NAME structure/${subject}
           COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/${subject}.cmake)
endforeach()
