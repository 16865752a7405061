find_package(pugixml REQUIRED)
mpisim_unit_tests(course_tests course test_support pugixml::pugixml)

set(mpisim ${PROJECT_BINARY_DIR}/bin/mpisim)
add_test(NAME scenarios COMMAND ${mpisim} test --quiet --jobs 1 ${PROJECT_SOURCE_DIR}/scenarios)

file(GLOB lessons CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tutorials/*/exercise.toml)
foreach(exercise ${lessons})
  cmake_path(GET exercise PARENT_PATH lesson)
  set(folder ${PROJECT_SOURCE_DIR}/${lesson})
  add_test(NAME ${lesson} COMMAND ${PROJECT_SOURCE_DIR}/scripts/transcripts ${folder}/README.md)
  set_tests_properties(${lesson} PROPERTIES ENVIRONMENT MPISIM_BIN=${PROJECT_BINARY_DIR}/bin)
  # A transcript can be rewritten to fit anything, so this stands by itself.
  add_test(NAME ${lesson}/solution COMMAND ${mpisim} test --jobs 1 --submission ${folder}/solution ${folder})
endforeach()
