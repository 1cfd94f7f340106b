// The compiler defines a macro for each extension that it may use, which is compared here with what
// the processor has.
#include "strata/core/processor_check.hpp"

#ifdef __aarch64__
#include <asm/hwcap.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#endif

#define STRATA_TEXT(word) #word
#define STRATA_VALUE_TEXT(macro) STRATA_TEXT(macro)

/// A macro that is not defined stays a name, and so does not turn into a digit.
#define STRATA_REQUIRE(macro, name, present)                                            \
  if (STRATA_VALUE_TEXT(macro)[0] != '_' && !(present)) {                               \
    return "this program was built for processors with " name ", which this one lacks"; \
  }

namespace strata {

#ifdef __x86_64__

#define STRATA_REQUIRE_X86(macro, name) STRATA_REQUIRE(macro, name, __builtin_cpu_supports(name))

[[gnu::target("arch=x86-64")]] const char* processor_lacks() {
  __builtin_cpu_init();
  STRATA_REQUIRE_X86(__SSE4_2__, "sse4.2")
  STRATA_REQUIRE_X86(__AVX__, "avx")
  STRATA_REQUIRE_X86(__AVX2__, "avx2")
  STRATA_REQUIRE_X86(__FMA__, "fma")
  STRATA_REQUIRE_X86(__BMI2__, "bmi2")
  STRATA_REQUIRE_X86(__AVX512F__, "avx512f")
  STRATA_REQUIRE_X86(__AVX512VL__, "avx512vl")
  STRATA_REQUIRE_X86(__AVX512VBMI__, "avx512vbmi")
  STRATA_REQUIRE_X86(__AVX512VBMI2__, "avx512vbmi2")
  STRATA_REQUIRE_X86(__AVX512VNNI__, "avx512vnni")
  STRATA_REQUIRE_X86(__AVX512BF16__, "avx512bf16")
  STRATA_REQUIRE_X86(__GFNI__, "gfni")
  STRATA_REQUIRE_X86(__SSE4A__, "sse4a")
  return nullptr;
}

#elif defined(__aarch64__)

[[gnu::target("arch=armv8-a")]] const char* processor_lacks() {
  const unsigned long extensions = getauxval(AT_HWCAP);
  STRATA_REQUIRE(__ARM_FEATURE_ATOMICS, "LSE atomics", extensions & HWCAP_ATOMICS)
  STRATA_REQUIRE(__ARM_FEATURE_DOTPROD, "dot products", extensions & HWCAP_ASIMDDP)
  STRATA_REQUIRE(__ARM_FEATURE_COMPLEX, "complex arithmetic", extensions & HWCAP_FCMA)
  STRATA_REQUIRE(__ARM_FEATURE_SVE, "SVE", extensions & HWCAP_SVE)
  STRATA_REQUIRE(__ARM_FEATURE_SVE2, "SVE2", getauxval(AT_HWCAP2) & HWCAP2_SVE2)
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 0
  // With another length, no instruction would fail, but the results would be wrong.
  STRATA_REQUIRE(__ARM_FEATURE_SVE_BITS,
                 "SVE vectors of " STRATA_VALUE_TEXT(__ARM_FEATURE_SVE_BITS) " bits",
                 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK) == __ARM_FEATURE_SVE_BITS)
#endif
  return nullptr;
}

#else

const char* processor_lacks() { return nullptr; }

#endif

}  // namespace strata
