mpisim_unit_tests(picture_tests report_pictures simcore test_support)

# The browsers' driver goes into the build folder; once it is there, npm needs no network.
foreach(file package.json package-lock.json)
  configure_file(browser/${file} driver/${file} COPYONLY)
endforeach()
add_test(NAME browser_driver COMMAND npm install --prefer-offline --ignore-scripts --no-audit --no-fund
         WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)
set_tests_properties(browser_driver PROPERTIES FIXTURES_SETUP browser_driver)

foreach(browser chromium firefox)
  add_test(NAME browser_${browser} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/browser/all.js ${browser})
  set_tests_properties(
    browser_${browser}
    PROPERTIES FIXTURES_REQUIRED browser_driver RESOURCE_LOCK browser TIMEOUT 900 ENVIRONMENT
               "MPISIM_BIN=${PROJECT_BINARY_DIR}/bin;NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}/driver/node_modules")
endforeach()
