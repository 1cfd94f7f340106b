# Debian's package expects to be in /usr, and was unpacked into `prefix`.
function(adapt_unpacked_kokkos prefix)
  cmake_path(IS_PREFIX prefix "${Kokkos_DIR}" NORMALIZE is_unpacked)
  if(NOT is_unpacked)
    return()
  endif()
  foreach(part "" core containers algorithms simd)
    set_property(TARGET Kokkos::kokkos${part} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${prefix}/usr/include/kokkos")
  endforeach()
  # Where it needs a newer C library than the system's, that was unpacked with it.
  set(runtime "${prefix}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
  file(GLOB loader "${runtime}/ld-linux*")
  if(loader)
    set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
      "LINKER:--allow-shlib-undefined,--disable-new-dtags,-rpath,${runtime},--dynamic-linker=${loader}")
  endif()
endfunction()
