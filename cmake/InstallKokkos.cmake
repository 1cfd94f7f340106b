# An unpacked Kokkos lies in the builder's home, so the installation carries what it needs of it.

cmake_path(RELATIVE_PATH unpacked_libraries BASE_DIRECTORY ${unpacked} OUTPUT_VARIABLE libraries)
install(DIRECTORY ${unpacked}/usr/include DESTINATION ${private}/kokkos/usr
  REGEX "/kokkos/(Cuda|HIP|HPX|NextSilicon|OpenACC|OpenMPTarget|SYCL|Threads)$" EXCLUDE)
install(DIRECTORY ${unpacked_libraries}/ DESTINATION ${private}/kokkos/${libraries}
  USE_SOURCE_PERMISSIONS REGEX "/(gconv|lib(BrokenLocale|c_malloc_debug|memusage|pcprofile|thread_db)[^/]*)$" EXCLUDE)
install(DIRECTORY ${unpacked}/usr/share/doc DESTINATION ${private}/kokkos/usr/share FILES_MATCHING PATTERN copyright)

file(RELATIVE_PATH bin_to_private ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/strata-hpcg)
if(unpacked_loader)
  set_target_properties(xhpcg PROPERTIES INSTALL_RPATH "$ORIGIN/kokkos/${libraries}")
  install(TARGETS xhpcg DESTINATION ${private})
  cmake_path(GET unpacked_loader FILENAME name)
  set(loader kokkos/${libraries}/${name})
  configure_file(cmake/xhpcg.in installed/xhpcg @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/installed/xhpcg TYPE BIN)
else()
  set_target_properties(xhpcg PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_private}/kokkos/${libraries}")
  install(TARGETS xhpcg)
endif()

# The package's CMake file finds this copy from its own place.
cmake_path(RELATIVE_PATH Kokkos_DIR BASE_DIRECTORY ${unpacked} OUTPUT_VARIABLE kokkos_hint)
string(PREPEND kokkos_hint [[${strata_carried_kokkos}/]])
