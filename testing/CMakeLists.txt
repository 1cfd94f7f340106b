find_package(GTest REQUIRED CONFIG)

add_executable(kernel_benchmark benchmarks/kernels.cpp)
target_link_libraries(kernel_benchmark PRIVATE strata_app strata_modules)

add_executable(time_loop EXCLUDE_FROM_ALL benchmarks/time_loop.cpp)
target_link_libraries(time_loop PRIVATE strata_modules)

# Peers are built only on request, and only where their libraries are installed.
foreach(scalar real complex)
  file(GLOB petsc /usr/lib/petscdir/petsc*/*-${scalar})
  find_library(PETSC_${scalar}_LIBRARY petsc_${scalar} PATHS ${petsc} PATH_SUFFIXES lib NO_DEFAULT_PATH)
  if(STRATA_MPI AND PETSC_${scalar}_LIBRARY)
    add_executable(petsc_${scalar} EXCLUDE_FROM_ALL benchmarks/petsc_peer.cpp)
    cmake_path(GET PETSC_${scalar}_LIBRARY PARENT_PATH folder)
    target_include_directories(petsc_${scalar} SYSTEM PRIVATE ${folder}/../include)
    target_link_libraries(petsc_${scalar} PRIVATE strata_app strata_modules MPI::MPI_CXX ${PETSC_${scalar}_LIBRARY})
  endif()
endforeach()

find_path(SUPERLU_INCLUDE_DIR slu_ddefs.h PATH_SUFFIXES superlu)
find_library(MUMPS_LIBRARY dmumps)
if(STRATA_MPI AND SUPERLU_INCLUDE_DIR AND MUMPS_LIBRARY)
  add_executable(direct_peer EXCLUDE_FROM_ALL benchmarks/direct_peer.cpp)
  target_include_directories(direct_peer SYSTEM PRIVATE ${SUPERLU_INCLUDE_DIR})
  target_link_libraries(direct_peer PRIVATE strata_app strata_modules superlu ${MUMPS_LIBRARY} zmumps ${CMAKE_DL_LIBS})
endif()

# Name MKL's folder in MKLROOT. Its header alone is enough for clang-tidy.
find_path(MKL_INCLUDE_DIR mkl_spblas.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
if(MKL_INCLUDE_DIR)
  add_executable(mkl_peer EXCLUDE_FROM_ALL benchmarks/mkl_peer.cpp)
  target_include_directories(mkl_peer SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
  target_link_directories(mkl_peer PRIVATE ${MKL_INCLUDE_DIR}/../lib)
  target_link_libraries(mkl_peer PRIVATE strata_benchmark mkl_intel_lp64 mkl_gnu_thread mkl_core OpenMP::OpenMP_CXX)
endif()

find_package(CUDAToolkit 12.4 QUIET)
if(TARGET CUDA::cusparse AND TARGET CUDA::cublas)
  add_executable(cuda_peer EXCLUDE_FROM_ALL benchmarks/cuda_peer.cpp)
  target_link_libraries(cuda_peer PRIVATE strata_app strata_modules CUDA::cusparse CUDA::cublas)
endif()

# A program like xhpcg with more modules: wrong ones that the checks must catch, and the manual's.
file(GLOB examples ${PROJECT_SOURCE_DIR}/docs/example_*.cpp)
add_library(test_modules OBJECT faulty_modules.cpp ${examples})
target_link_libraries(test_modules PRIVATE strata)
compile_kernels(test_modules)
add_executable(xhpcg_with_test_modules)
target_link_libraries(xhpcg_with_test_modules PRIVATE strata_main strata_modules test_modules)

# The tests load these at run time.
set(plug_ins faulty_node kernel_logger management_libraries)
foreach(plug_in IN LISTS plug_ins)
  add_library(${plug_in} MODULE ${plug_in}.cpp)
  target_link_libraries(${plug_in} PRIVATE strata_flags)
endforeach()
# Once it is loaded, it answers to this name too.
target_link_options(management_libraries PRIVATE LINKER:-soname,librocm_smi64.so)

# tools/check-install builds this on its own. Here it only gives clang-tidy its commands.
file(GLOB example_sources ${PROJECT_SOURCE_DIR}/docs/example_project/*.cpp)
add_library(example_project OBJECT EXCLUDE_FROM_ALL ${example_sources})
target_link_libraries(example_project PRIVATE strata)

# Its own copies of the parsers are instrumented, and take the place of the libraries'.
add_executable(fuzz_parsers EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE strata_app strata_modules)
if(STRATA_FUZZER)
  set(parsers app/settings/command_line app/settings/geometry_options app/settings/hpcg_dat app/settings/options
    app/settings/setup_file app/settings/yaml_document app/compare/speeds strata/core/parameters strata/systems/market_syntax)
  list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_sources(fuzz_parsers PRIVATE ${parsers})
  target_compile_options(fuzz_parsers PRIVATE -O1 -g1 ${sanitizers})
  target_link_options(fuzz_parsers PRIVATE ${sanitizers})
  target_link_libraries(fuzz_parsers PRIVATE CLI11::CLI11 yaml-cpp::yaml-cpp)
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_library(unit_cases OBJECT ${unit_sources})
target_compile_definitions(unit_cases PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MANAGEMENT_LIBRARIES="$<TARGET_FILE:management_libraries>")
add_dependencies(unit_cases management_libraries)
target_link_libraries(unit_cases PUBLIC strata_app GTest::gmock OpenMP::OpenMP_CXX)
target_compile_options(unit_cases PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
if(STRATA_MPI)
  target_compile_definitions(unit_cases PRIVATE HAS_MPI)
  target_link_libraries(unit_cases PUBLIC MPI::MPI_CXX)
endif()
compile_in_batches(unit_cases)
add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE unit_cases strata_modules)

file(GLOB end_to_end_sources CONFIGURE_DEPENDS end_to_end/*.cpp)
add_executable(end_to_end_tests ${end_to_end_sources})
target_compile_definitions(end_to_end_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  HAS_METIS=$<BOOL:${metis_libraries}>
  FAULTY_NODE="$<TARGET_FILE:faulty_node>" KERNEL_LOGGER="$<TARGET_FILE:kernel_logger>"
  MANAGEMENT_LIBRARIES="$<TARGET_FILE:management_libraries>")
target_link_libraries(end_to_end_tests PRIVATE strata_flags fmt::fmt nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_options(end_to_end_tests PRIVATE -O0)
compile_in_batches(end_to_end_tests)
# Without Kokkos, a program has the system's loader and must not find an unpacked C library.
set_target_properties(end_to_end_tests PROPERTIES BUILD_RPATH "")
add_dependencies(end_to_end_tests xhpcg xhpcg_with_test_modules ${plug_ins})

add_executable(draw_page draw_page.cpp)
target_link_libraries(draw_page PRIVATE strata_app strata_modules)
add_dependencies(end_to_end_tests draw_page)

add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES LABELS unit)
set(tests unit)
if(STRATA_MPI)
  foreach(ranks 2 3 4 6 8)
    add_test(NAME unit_on_${ranks}_ranks
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:unit_tests> --gtest_filter=Ranks*)
    list(APPEND tests unit_on_${ranks}_ranks)
  endforeach()
  set(launcher ${MPIEXEC_EXECUTABLE})
endif()
# Open MPI must be told to accept a container's root user, and more ranks than cores. Not
# looking for a network, and not lingering after an error, saves it minutes.
set(environment
  STRATA_MPIEXEC=${launcher}
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_pml=ob1
  OMPI_MCA_ess_singleton_isolated=1
  OMPI_MCA_odls_base_sigkill_timeout=0
  OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900 RUN_SERIAL ON)

# These tests mostly keep one core busy, so two halves can run side by side.
foreach(half 0 1)
  add_test(NAME end_to_end_${half} COMMAND end_to_end_tests --gtest_filter=-Slow*)
  set_tests_properties(end_to_end_${half} PROPERTIES TIMEOUT 900
    ENVIRONMENT "${environment};GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half}")
endforeach()

# Only for 'ctest -C slow'.
add_test(NAME slow CONFIGURATIONS slow COMMAND end_to_end_tests --gtest_filter=Slow*)
set_tests_properties(slow PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1800)

# The simulated device compiles these again.
foreach(target strata_kernels strata_benchmark_kernels strata_modules test_modules)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    list(APPEND ${target}_sources ${source})
  endforeach()
endforeach()

# For tools/check-kernels.
get_target_property(kokkos_includes Kokkos::kokkoscore INTERFACE_INCLUDE_DIRECTORIES)
list(GET kokkos_includes 0 kokkos_include)
file(WRITE ${PROJECT_BINARY_DIR}/kokkos-include.txt "${kokkos_include}")

find_package(Boost QUIET CONFIG COMPONENTS context)
if(TARGET Boost::context AND NOT gpu_backend)
  add_subdirectory(simulated_gpu EXCLUDE_FROM_ALL)
endif()
