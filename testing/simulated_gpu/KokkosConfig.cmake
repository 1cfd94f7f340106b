# Lets the project find the simulated device in place of a CUDA Kokkos.
find_package(Boost REQUIRED COMPONENTS context)
set(Kokkos_DEVICES CUDA)
foreach(target Kokkos::kokkos Kokkos::kokkoscore)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${CMAKE_CURRENT_LIST_DIR})
    target_link_libraries(${target} INTERFACE Boost::context)
    # Kernels have pragmas for nvcc, and more optimisation would only slow the build.
    target_compile_options(${target} INTERFACE -Wno-unknown-pragmas -O1)
  endif()
endforeach()
