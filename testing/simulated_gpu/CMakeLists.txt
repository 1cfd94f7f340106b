# Only the kernels know their device. So these programs compile them again, for the simulated one,
# and share all else with the CPU's programs. The linker prefers objects to those in an archive.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/simulated-gpu)

function(compile_for_simulator name)
  add_library(${name} OBJECT ${ARGN})
  # This folder's headers take the place of Kokkos' and of a vendor's file.
  target_include_directories(${name} BEFORE PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC strata_benchmark Boost::context)
  # More optimisation would only slow the build.
  target_compile_options(${name} PRIVATE -O1 -fopenmp-simd)
endfunction()

compile_for_simulator(simulated_kernels ${strata_kernels_sources} ${strata_benchmark_kernels_sources})
compile_in_batches(simulated_kernels)
compile_for_simulator(simulated_modules ${strata_modules_sources})
compile_as_modules(simulated_modules)
compile_for_simulator(simulated_test_modules ${test_modules_sources})

function(add_simulated name)
  add_executable(simulated_${name})
  set_target_properties(simulated_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(simulated_${name} PRIVATE ${ARGN} simulated_kernels simulated_modules strata_app)
endfunction()
add_simulated(xhpcg strata_main)
add_simulated(xhpcg_with_test_modules strata_main simulated_test_modules)
add_simulated(unit_tests unit_cases)

add_executable(simulator_test simulator_test.cpp)
target_link_libraries(simulator_test PRIVATE strata_flags Boost::context GTest::gtest_main)
target_include_directories(simulator_test PRIVATE . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
set_target_properties(simulator_test PROPERTIES BUILD_RPATH "")

# Only for 'ctest -C simulated'.
set(large *.DefaultSize*:*.DryRunPlans*:*.SapDropsOff*:*.EveryShippedSetup*:*.MemoryPerRank*:*.KokkosTools*)
add_test(NAME simulated_unit CONFIGURATIONS simulated COMMAND simulated_unit_tests)
add_test(NAME simulated_end_to_end CONFIGURATIONS simulated
  COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/end_to_end_tests --gtest_filter=-Slow*:${large})
set(tests simulated_unit simulated_end_to_end)
if(STRATA_MPI)
  add_test(NAME simulated_unit_on_3_ranks CONFIGURATIONS simulated
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:simulated_unit_tests> --gtest_filter=Ranks*)
  list(APPEND tests simulated_unit_on_3_ranks)
endif()
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 2700)
