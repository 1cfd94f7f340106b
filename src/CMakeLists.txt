# Only these files include Kokkos, which is slow to compile.
add_library(strata_kernels OBJECT
  strata/core/array.cpp
  strata/core/device.cpp
  strata/core/primitives.cpp
  strata/core/recording.cpp
  strata/core/sums.cpp
  strata/solvers/true_residual.cpp
  strata/sparse/basis.cpp
  strata/sparse/coloring.cpp
  strata/sparse/finish.cpp
  strata/sparse/frontier.cpp
  strata/sparse/layout.cpp
  strata/sparse/localize.cpp
  strata/sparse/ordering.cpp
  strata/sparse/row_lengths.cpp
  strata/sparse/segments.cpp
  strata/sparse/split.cpp
  strata/sparse/sweep_schedules.cpp
  strata/sparse/transpose.cpp
  strata/sparse/vector_space.cpp
  strata/systems/stencil.cpp
  strata/systems/system.cpp)
target_include_directories(strata_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${headers}>)
target_link_libraries(strata_kernels PUBLIC $<BUILD_INTERFACE:strata_flags> strata_target fmt::fmt)
compile_kernels(strata_kernels)

add_library(strata STATIC
  strata/core/host_loops.cpp
  strata/core/host_memory.cpp
  strata/core/parameters.cpp
  strata/core/processor_check.cpp
  strata/core/rules.cpp
  strata/core/techniques.cpp
  strata/parallel/communicator.cpp
  strata/parallel/cores.cpp
  strata/parallel/gpu_choice.cpp
  strata/parallel/gpu_mpi.cpp
  strata/parallel/halo.cpp
  strata/parallel/placement.cpp
  strata/parallel/memory_check.cpp
  strata/session.cpp
  strata/solver.cpp
  strata/solvers/attempts.cpp
  strata/solvers/candidates.cpp
  strata/solvers/cg.cpp
  strata/solvers/context.cpp
  strata/solvers/monitor.cpp
  strata/solvers/multigrid.cpp
  strata/solvers/outer_loop.cpp
  strata/solvers/packer.cpp
  strata/solvers/singularity.cpp
  strata/solvers/solve_log.cpp
  strata/solvers/solve_options.cpp
  strata/sparse/matrix.cpp
  strata/sparse/row_shape.cpp
  strata/sparse/schedule.cpp
  strata/sparse/smoother.cpp
  strata/sparse/swept_matrix.cpp
  strata/sparse/wavefront.cpp
  strata/systems/entries.cpp
  strata/systems/generator.cpp
  strata/systems/graph_partition.cpp
  strata/systems/market_file.cpp
  strata/systems/market_syntax.cpp
  strata/systems/properties.cpp
  strata/systems/rearrange.cpp
  strata/systems/host_csr.cpp
  strata/systems/text_file.cpp)
target_include_directories(strata SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
target_link_libraries(strata PUBLIC strata_kernels PRIVATE OpenMP::OpenMP_CXX ZLIB::ZLIB ${HWLOC_LIBRARY})
if(metis_libraries)
  target_compile_definitions(strata PRIVATE STRATA_METIS)
  target_include_directories(strata SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(strata PRIVATE ${metis_libraries})
endif()
if(STRATA_MPI)
  target_sources(strata PRIVATE strata/parallel/communicator_mpi.cpp)
  target_link_libraries(strata PRIVATE MPI::MPI_CXX)
else()
  target_sources(strata PRIVATE strata/parallel/communicator_serial.cpp)
endif()

# The benchmark and the checks against the reference are the program's, and no part of the library.
add_library(strata_benchmark_kernels OBJECT benchmark/proof.cpp benchmark/stencil.cpp benchmark/stream.cpp)
target_link_libraries(strata_benchmark_kernels PRIVATE strata strata_reference)
compile_kernels(strata_benchmark_kernels)
add_library(strata_benchmark STATIC
  $<TARGET_OBJECTS:strata_benchmark_kernels>
  benchmark/device_identity.cpp
  benchmark/driver.cpp
  benchmark/energy/energy_meter.cpp
  benchmark/energy/gpu_counters.cpp
  benchmark/energy/system_counters.cpp
  benchmark/footprint.cpp
  benchmark/forecast.cpp
  benchmark/host_list.cpp
  benchmark/iso_time.cpp
  benchmark/problem.cpp
  benchmark/process_grid.cpp
  benchmark/projection.cpp
  benchmark/provenance.cpp
  benchmark/rank_times.cpp
  benchmark/rating.cpp
  benchmark/reference_answers.cpp
  benchmark/reference_run.cpp
  benchmark/report.cpp
  benchmark/screening.cpp
  benchmark/sizing.cpp
  benchmark/submission.cpp
  benchmark/tuning.cpp
  benchmark/validation.cpp
  benchmark/verification.cpp
  verification/preconditioners.cpp
  verification/solvers.cpp
  verification/user_matrix.cpp)
target_link_libraries(strata_benchmark PUBLIC strata strata_reference PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

if(STRATA_MPI)
  set(strata_has_mpi true)
  set(strata_mpiexec ${MPIEXEC_EXECUTABLE})
else()
  set(strata_has_mpi false)
endif()
configure_file(app/build_info.hpp.in generated/app/build_info.hpp)
include(${PROJECT_SOURCE_DIR}/cmake/Page.cmake)
set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/generated/app/commit.cpp)
add_custom_target(find_commit BYPRODUCTS ${commit_source}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source} -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
add_library(strata_app STATIC
  ${commit_source}
  app/commands.cpp
  app/compare/findings.cpp
  app/compare/history.cpp
  app/compare/result_files.cpp
  app/compare/speed_table.cpp
  app/compare/speeds.cpp
  app/compare_command.cpp
  app/guarded_main.cpp
  app/hardware_plan.cpp
  app/help_command.cpp
  app/job.cpp
  app/list_command.cpp
  app/machine.cpp
  app/output/json.cpp
  app/output/outputs.cpp
  app/output/run_output.cpp
  app/output/solve_output.cpp
  app/output/table.cpp
  app/output/vector_file.cpp
  app/page/page.cpp
  app/page/results.cpp
  app/reference_cache.cpp
  app/run_command.cpp
  app/screening/screening_output.cpp
  app/screening/screening_run.cpp
  app/settings/command_line.cpp
  app/settings/geometry_options.cpp
  app/settings/hpcg_dat.cpp
  app/settings/options.cpp
  app/settings/planned_hardware.cpp
  app/settings/run_request.cpp
  app/settings/screening_request.cpp
  app/settings/setup_file.cpp
  app/settings/solve_inputs.cpp
  app/settings/sources.cpp
  app/settings/yaml_document.cpp
  app/solve_command.cpp
  app/sweep/flag_axes.cpp
  app/sweep/journal.cpp
  app/sweep/launcher.cpp
  app/sweep/node_filling.cpp
  app/sweep/point_forecast.cpp
  app/sweep/sweep.cpp
  app/sweep/tables.cpp
  app/sweep/workload.cpp
  app/sweep_command.cpp
  app/system/files.cpp
  app/system/process.cpp
  app/system/signals.cpp
  app/verify_command.cpp)
add_dependencies(strata_app find_commit)
target_include_directories(strata_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(strata_app PUBLIC strata_benchmark nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 yaml-cpp::yaml-cpp Threads::Threads ZLIB::ZLIB)
# Nothing here is hot, and optimising its JSON would only slow the build.
target_compile_options(strata_app PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)

add_library(strata_main OBJECT app/main.cpp)
target_link_libraries(strata_main PUBLIC strata_app)

foreach(target strata_kernels strata strata_benchmark_kernels strata_benchmark strata_app)
  compile_in_batches(${target})
endforeach()
# This file changes with every commit.
set_source_files_properties(${commit_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
