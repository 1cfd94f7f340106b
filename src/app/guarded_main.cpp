#include <cmath>
#include <csignal>
#include <thread>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/settings/sources.hpp"
#include "app/system/process.hpp"
#include "strata/parallel/placement.hpp"

namespace strata {
namespace {

/// Ends the whole job, because the other ranks may not have met this error.
[[noreturn]] void abort_job(const Communicator& world, std::string_view message, int status) {
  // If many ranks meet the error, a low one ends the job before the others print it too.
  std::this_thread::sleep_for(std::chrono::duration<double>(std::log2(1 + world.rank())));
  put_line(stderr, fmt::format("xhpcg: rank {} on {}: {}", world.rank(), host_name(), message));
  world.abort(status);
}

/// MPI refuses to start in some shells of a batch system, and some networks forbid a process that
/// has started it to fork, as a sweep does. A run always starts it, in case the launcher is
/// unknown.
bool needs_mpi(const std::vector<std::string>& arguments) {
  if (was_launched() || multi_process_launch()) return true;
  try {
    const Settings flags = parse_command_line(arguments);
    return command_or_default(flags).needs_mpi && !flags.flag("dry-run");
  } catch (const std::exception&) {
    // The error comes again, where it is reported.
    return false;
  }
}

}  // namespace

int report_error(const Communicator& world, const Error& error) {
  const bool internal = dynamic_cast<const InternalError*>(&error) != nullptr;
  complain(world, fmt::format("{}{}", internal ? "internal error: " : "", error.what()));
  return internal ? exit_internal_error : exit_bad_input;
}

int guarded_main(std::vector<std::string> arguments, Action action) {
  prepare_for_mpi();
  // A limit on file size or a closed pipe then fails one write, like a full disk.
  for (const int number : {SIGXFSZ, SIGPIPE}) static_cast<void>(std::signal(number, SIG_IGN));
  const Communicator world =
      needs_mpi(arguments) ? Communicator::start() : Communicator::without_mpi();
  try {
    return action(world, gather_settings(world, std::move(arguments)));
  } catch (const Error& error) {
    return report_error(world, error);
  } catch (const LocalShortage& error) {
    abort_job(world, error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    abort_job(world, out_of_memory, exit_bad_input);
  } catch (const std::exception& error) {
    abort_job(world, fmt::format("internal error: {}", error.what()), exit_internal_error);
  }
}

}  // namespace strata
