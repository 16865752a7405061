mpisim_unit_tests(picture_tests report_pictures simcore test_support)

add_test(NAME browser_tests COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/pages.test.js)
set_tests_properties(browser_tests PROPERTIES ENVIRONMENT MPISIM_BIN=${PROJECT_BINARY_DIR}/bin TIMEOUT 600)
