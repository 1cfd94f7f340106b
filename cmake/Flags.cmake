# A program that uses the installed library shares the processor's flags, but not the warnings.
add_library(strata_target INTERFACE)
target_compile_options(strata_target INTERFACE ${target_flags})
string(JOIN " " strata_flags ${strata_flags} ${target_flags})

add_library(strata_flags INTERFACE)
target_link_libraries(strata_flags INTERFACE strata_target)
target_compile_options(strata_flags INTERFACE -Wall -Wextra -Wshadow $<$<BOOL:${is_arm}>:-Wno-psabi>)
if(STRATA_UNITY)
  # GCC takes the files of a batch for headers.
  target_compile_options(strata_flags INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(STRATA_WERROR)
  target_compile_options(strata_flags INTERFACE -Werror)
endif()

if(gpu_backend STREQUAL CUDA)
  # nvcc adds parentheses to the host code, and an older fmt wrongly doubts its constexpr.
  target_compile_options(strata_flags INTERFACE -Wno-parentheses)
  if(fmt_VERSION VERSION_LESS 11)
    target_compile_definitions(strata_target INTERFACE FMT_USE_CONSTEXPR=1)
  endif()
elseif(gpu_backend STREQUAL SYCL)
  # The device's pass does not see what a module's registration does.
  target_compile_options(strata_flags INTERFACE -Wno-unused-const-variable)
  # A runtime that compiles kernels then takes only those that are launched.
  target_link_options(strata_target INTERFACE -fsycl-device-code-split=per_kernel)
endif()

# Most of a small file's time goes into the templates of its headers, which a batch shares. The
# files of such a target must not use one private name for two things.
function(compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STRATA_UNITY} UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# Each module is compiled by itself, so that it need not mind the names of the others.
function(compile_as_modules target)
  file(GLOB sap_sources ${PROJECT_SOURCE_DIR}/optimizations/solvers/sap/*.cpp)
  set_source_files_properties(${sap_sources} PROPERTIES UNITY_GROUP sap)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STRATA_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Gives a target that includes Kokkos its flags, and the header that strata_kernels precompiles.
function(compile_kernels target)
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  # 'omp simd' must count with a Kokkos that has no OpenMP too. Clang cannot take it for every scalar,
  # and with HIP the flag would make kernels call OpenMP's runtime.
  if(NOT gpu_backend STREQUAL HIP)
    target_compile_options(${target} PRIVATE -fopenmp-simd $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-pass-failed>)
  endif()
  # nvcc has no precompiled headers, and GCC's break its SVE intrinsics.
  if(gpu_backend OR is_arm OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  elseif(target STREQUAL strata_kernels)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <filesystem> <functional> <map> <memory> <variant> <fmt/format.h> <Kokkos_Core.hpp>)
  else()
    target_precompile_headers(${target} REUSE_FROM strata_kernels)
  endif()
endfunction()
