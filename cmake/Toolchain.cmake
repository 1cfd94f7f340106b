# Refuses a compiler that would fail later in the build, or compute wrongly.

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" strata_flags)

set(least_GNU 11)
set(least_Clang 16)
set(least_IntelLLVM 2024)
set(least "${least_${CMAKE_CXX_COMPILER_ID}}")
if(least AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}, and ${least} is the least. "
    "Name a newer compiler in CXX, and configure a fresh folder.")
endif()

if(NOT STRATA_LIBRARY_WORKS)
  file(WRITE ${PROJECT_BINARY_DIR}/probes/library.cpp [[
#include <charconv>
#include <filesystem>
#include <ranges>
#include <span>
int main(int, char** arguments) {
  double number = 0;
  const std::span text(arguments[0], 1);
  std::from_chars(text.data(), text.data() + std::ranges::size(text), number);
  return std::filesystem::exists(arguments[0]);
}
]])
  try_compile(STRATA_LIBRARY_WORKS ${PROJECT_BINARY_DIR}/probes ${PROJECT_BINARY_DIR}/probes/library.cpp
    OUTPUT_VARIABLE output)
  if(NOT STRATA_LIBRARY_WORKS)
    message(FATAL_ERROR "${output}\nThis compiler's C++ library is too old. It needs that of GCC ${least_GNU} or later; "
      "give Clang or icpx such a GCC with CXXFLAGS=--gcc-toolchain=PREFIX, and configure a fresh folder.")
  endif()
endif()

# The checks of a result rely on NaNs and on the order of sums.
if(strata_flags MATCHES "(^| )(-Ofast|-ffast-math|-ffinite-math-only|-funsafe-math-optimizations|-fassociative-math|-fp-model[= ]fast)")
  message(FATAL_ERROR "${CMAKE_MATCH_2} would let wrong results pass as right ones. Take it out of CXXFLAGS or CMAKE_CXX_FLAGS.")
endif()
set(target_flags "")
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  # Intel's own loop optimiser ignores the precise model: that of 2025.3 turns x + 0.0 into x.
  list(APPEND target_flags -fp-model=precise -mllvm=-loopopt=0)
endif()
