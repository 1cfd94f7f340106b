// A Kokkos Tool that gives hosts the faults which screening must find. The host that SLOW_HOST
// names dawdles in the timed sets, and the one that WRONG_HOST names rounds its sums the wrong way.
#include <unistd.h>

#include <array>
#include <cfenv>
#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

bool names_this_host(const char* variable) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  const char* const name = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return name != nullptr && std::string_view(name) == host.data();
}

bool dawdles = false;

}  // namespace

extern "C" {
void kokkosp_push_profile_region(const char* name) {
  if (names_this_host("WRONG_HOST")) std::fesetround(FE_UPWARD);
  if (std::string_view(name) == "timed sets") dawdles = names_this_host("SLOW_HOST");
  if (std::string_view(name) == "validation") dawdles = false;
}
void kokkosp_begin_parallel_for(const char* /*name*/, std::uint32_t /*device*/,
                                std::uint64_t* /*id*/) {
  if (dawdles) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}
}
