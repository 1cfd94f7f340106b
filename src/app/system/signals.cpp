#include "app/system/signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>
#include <vector>

#include "app/console.hpp"
#include "strata/core/meter.hpp"

namespace strata {
namespace {

std::atomic<int> received = 0;
sem_t arrival;

struct Inherited {
  int number;
  struct sigaction action = {};
};
constinit std::array<Inherited, 4> inherited{{{SIGHUP}, {SIGUSR1}, {SIGUSR2}, {SIGXCPU}}};

/// This runs before any library is initialised, because UCX takes SIGHUP for its logging as it
/// loads.
[[gnu::section(".preinit_array"), gnu::used]] void (*const read_inherited_signals)() = [] {
  for (Inherited& signal : inherited) sigaction(signal.number, nullptr, &signal.action);
};

void on_signal(int number) {
  received = number;
  sem_post(&arrival);
}

class SignalThread {
 public:
  /// The instance is never destroyed, because its thread outlives main.
  static SignalThread& instance() {
    static auto* const only = new SignalThread;
    return *only;
  }

  std::recursive_mutex mutex;
  std::vector<const std::function<void()>*> handlers;
  std::atomic<int> grace_seconds = 0;

 private:
  SignalThread() {
    sem_init(&arrival, 0, 0);
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGINT, &action, nullptr);
    for (const Inherited& signal : inherited) {
      // A signal that nohup has switched off must not end the run.
      if (signal.action.sa_handler != SIG_IGN) sigaction(signal.number, &action, nullptr);
    }
    std::thread([this] { watch(); }).detach();
  }

  void watch() {
    while (received == 0) sem_wait(&arrival);
    for (const Stopwatch waiting; waiting.seconds() < grace_seconds;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    const std::scoped_lock until_the_end(mutex);
    // The loop needs a copy, because a handler that writes a file adds to the list for a while.
    const std::vector newest_first(handlers.rbegin(), handlers.rend());
    for (const auto* handler : newest_first) {
      try {
        (*handler)();
      } catch (const std::exception& error) {
        put_line(stderr, fmt::format("xhpcg: {}", error.what()));
      }
    }
    // Dying of the signal tells a shell to stop its loop too.
    static_cast<void>(std::signal(received, SIG_DFL));
    kill(getpid(), received);
    // A container's first process ignores that signal, so it must exit by itself.
    std::_Exit(128 + received);
  }
};

}  // namespace

OnSignal::OnSignal(std::function<void()> handler) : handler_(std::move(handler)) {
  const std::scoped_lock lock(SignalThread::instance().mutex);
  SignalThread::instance().handlers.push_back(&handler_);
}

OnSignal::~OnSignal() {
  const std::scoped_lock lock(SignalThread::instance().mutex);
  std::erase(SignalThread::instance().handlers, &handler_);
}

DeferredSignals::DeferredSignals() : grace_seconds_(&SignalThread::instance().grace_seconds) {
  *grace_seconds_ = 3;
}

DeferredSignals::~DeferredSignals() {
  *grace_seconds_ = 0;
  while (received != 0) pause();
}

bool DeferredSignals::signalled() { return received != 0; }

void DeferredSignals::extend() { *grace_seconds_ = 300; }

std::unique_lock<std::recursive_mutex> hold_signals() {
  while (received != 0) pause();
  return std::unique_lock(SignalThread::instance().mutex);
}

}  // namespace strata
