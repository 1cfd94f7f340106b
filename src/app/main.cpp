#include <unistd.h>

#include <cstdio>

#include "app/commands.hpp"
#include "strata/core/processor_check.hpp"

namespace {

/// This runs before the modules register themselves, which might already take a missing
/// instruction.
[[gnu::constructor(101)]] void require_processor() {
  const char* const lack = strata::processor_lacks();
  if (lack == nullptr) return;
  dprintf(STDERR_FILENO, "xhpcg: %s%s\n", lack, strata::processor_remedy);
  _exit(strata::exit_bad_input);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace strata;
  return guarded_main({argv + 1, argv + argc},
                      [](const Communicator& world, const Settings& settings) {
                        return settings.command->execute(world, settings);
                      });
}
