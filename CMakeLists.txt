cmake_minimum_required(VERSION 3.22)
project(StrataHPCG VERSION 0.2.0 LANGUAGES CXX)

option(STRATA_MPI "Run on several ranks through MPI" ON)
option(STRATA_METIS "Use METIS, if it is found, for --distribution metis" ON)
option(STRATA_TESTS "Build the tests and benchmarks, which need GoogleTest" OFF)
option(STRATA_FUZZER "With the tests, build the fuzzer of the parsers, which needs Clang" OFF)
option(STRATA_WERROR "Treat warnings as errors" OFF)
option(STRATA_UNITY "Compile several source files as one, which shortens a whole build" ON)
set(STRATA_BACKEND "" CACHE STRING "Stop unless Kokkos has this back end: CUDA, HIP, SYCL or OPENMP")
set(STRATA_ARCH native CACHE STRING "The processor to compile for, as the compiler names it; empty for Kokkos' or the compiler's choice")
set(STRATA_SVE_BITS "" CACHE STRING "The length of an Arm processor's SVE vectors; empty to take it from STRATA_ARCH")
set(STRATA_EXTRA_MODULES "" CACHE STRING "Module files outside optimizations/")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
set(headers ${CMAKE_INSTALL_INCLUDEDIR})

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Kokkos.cmake)
include(cmake/Processor.cmake)
include(cmake/Flags.cmake)

# The reference sees none of the product's headers.
add_library(strata_reference STATIC reference/algorithm.cpp reference/preconditioners.cpp reference/problem.cpp reference/solvers.cpp reference/sparse.cpp)
target_include_directories(strata_reference PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(strata_reference PRIVATE $<BUILD_INTERFACE:strata_flags> OpenMP::OpenMP_CXX)

add_subdirectory(src)
add_subdirectory(optimizations)

add_executable(xhpcg)
target_link_libraries(xhpcg PRIVATE strata_main strata_modules)
configure_file(setups/hpcg.dat bin/hpcg.dat COPYONLY)

include(cmake/Install.cmake)

if(STRATA_TESTS)
  enable_testing()
  add_subdirectory(testing)
endif()
