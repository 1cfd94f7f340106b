#pragma once

namespace strata {

/// Returns null if this processor can run the build. Otherwise it returns the start of a message,
/// which `processor_remedy` completes. It runs on any processor, and before main.
const char* processor_lacks();

inline constexpr const char* processor_remedy =
    "; build on the machine that runs it, or set STRATA_ARCH to its processor";

}  // namespace strata
