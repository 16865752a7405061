mpisim_unit_tests(picture_tests report_pictures simcore test_support)

find_program(MPISIM_NODE NAMES node nodejs)
add_test(NAME browser_tests COMMAND ${MPISIM_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/pages.test.js)
set_tests_properties(browser_tests PROPERTIES ENVIRONMENT MPISIM_BIN=${PROJECT_BINARY_DIR}/bin TIMEOUT 600)
