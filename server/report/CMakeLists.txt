# The page is bundled here and linked into clscope, so that build/bin stands alone.
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${PROJECT_SOURCE_DIR}/tools/node/install.sh page
  COMMAND node bundle.mjs ${page}
  DEPENDS bundle.mjs ${page_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the report page"
  VERBATIM)

add_library(report-page STATIC page.cpp ${page})
set_source_files_properties(page.cpp PROPERTIES OBJECT_DEPENDS ${page} SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(report-page PRIVATE CLSCOPE_PAGE="${page}")
# On the interface alone, so that the rest of the server need not wait for the bundle.
target_link_libraries(server INTERFACE report-page)
