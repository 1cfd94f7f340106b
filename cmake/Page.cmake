# Joins the page's parts and the plotting library into a header, so that a page needs no other file.
set(page ${PROJECT_SOURCE_DIR}/src/app/page)
set(strata_chart_js "")
if(STRATA_CHART_JS)
  file(READ ${STRATA_CHART_JS} strata_chart_js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${STRATA_CHART_JS})
endif()
set(strata_page_js "")
# The scripts become one module, in which they need no imports. Each comes after those that it imports.
foreach(script lists text dom colors scales marks plot table outcome study axis_figures cost_figures curve_figures
    screening result_summary sweep_summary sweep_view history_view main)
  file(READ ${page}/scripts/${script}.js text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND strata_page_js "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}/scripts/${script}.js)
endforeach()
configure_file(${page}/page.html page.html @ONLY)
file(READ ${CMAKE_CURRENT_BINARY_DIR}/page.html strata_page)
configure_file(${page}/page_text.hpp.in generated/app/page/page_text.hpp @ONLY)
