# A program that uses the installed library shares the processor's flags, but not the warnings.
add_library(strata_target INTERFACE)
add_library(strata_flags INTERFACE)
target_link_libraries(strata_flags INTERFACE strata_target)
target_compile_options(strata_flags INTERFACE -Wall -Wextra -Wshadow)
if(STRATA_WERROR)
  target_compile_options(strata_flags INTERFACE -Werror)
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" strata_flags)
if(STRATA_ARCH AND NOT strata_flags MATCHES "-march=|-mcpu=")
  target_compile_options(strata_target INTERFACE -march=${STRATA_ARCH})
  string(APPEND strata_flags " -march=${STRATA_ARCH}")
endif()

if("CUDA" IN_LIST Kokkos_DEVICES)
  # nvcc adds parentheses to the host code, and an older fmt wrongly doubts its constexpr.
  target_compile_options(strata_flags INTERFACE -Wno-parentheses)
  if(fmt_VERSION VERSION_LESS 11)
    target_compile_definitions(strata_target INTERFACE FMT_USE_CONSTEXPR=1)
  endif()
endif()

# Parsing these takes a quarter of a build. nvcc, which compiles the kernels, has no precompiled headers.
function(precompile target)
  if(NOT "CUDA" IN_LIST Kokkos_DEVICES OR NOT ARGN MATCHES Kokkos)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <filesystem> <functional> <map> <memory> <variant> <fmt/format.h> ${ARGN})
  endif()
endfunction()
