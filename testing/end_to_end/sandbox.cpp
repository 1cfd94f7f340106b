#include "sandbox.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace strata {

namespace fs = std::filesystem;

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "strata-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("no temporary folder");
  root_ = name;
  fs::create_directory(root_ / "work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Finished Sandbox::shell(const std::string& command) const {
  std::array<std::string, 5> words{
      "sh", "-c",
      R"(cd "$0/work" && PATH="$1:$PATH" && ()" + command + ") </dev/null >../out 2>../errors",
      root_, fs::read_symlink("/proc/self/exe").parent_path()};
  std::array<char*, words.size() + 1> arguments{};
  for (std::size_t i = 0; i < words.size(); ++i) arguments.at(i) = words.at(i).data();
  pid_t child = 0;
  if (posix_spawnp(&child, "sh", nullptr, nullptr, arguments.data(), environ) != 0) {
    throw std::runtime_error("cannot start a shell");
  }
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          .out = read("../out"),
          .errors = read("../errors"),
          .peak_bytes = 1024 * static_cast<double>(usage.ru_maxrss)};
}

bool Sandbox::is_gpu_build() const {
  static const bool has_gpu =
      !nlohmann::json::parse(
           shell("xhpcg --size 16 --dry-run --json ../plan >/dev/null; cat ../plan").out)
           .at("gpu_mpi")
           .is_null();
  return has_gpu;
}

std::string Sandbox::launcher() {
  const char* const path =
      std::getenv("STRATA_MPIEXEC");  // NOLINT(concurrency-mt-unsafe): one thread
  return path != nullptr ? path : "";
}

std::vector<int> Sandbox::rank_counts(std::vector<int> several) {
  if (launcher().empty()) several.clear();
  several.insert(several.begin(), 1);
  return several;
}

Finished Sandbox::on_ranks(int ranks, const std::string& command) const {
  return shell(ranks == 1 ? command : fmt::format("'{}' -n {} {}", launcher(), ranks, command));
}

Finished Sandbox::interrupt(const std::string& command, const std::string& text,
                            const std::string& signal) const {
  return shell(fmt::format(
      "{} & until grep -qF '{}' ../out || ! kill -0 $!; do sleep 0.02; done; kill -{} $!; wait $!",
      command, text, signal));
}

fs::path Sandbox::path_of(const std::string& name) const { return root_ / "work" / name; }

void Sandbox::write(const std::string& name, const std::string& text) const {
  const fs::path path = path_of(name);
  fs::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path_of(name)).rdbuf();
  return text.str();
}

nlohmann::json Sandbox::json(const std::string& name) const {
  return nlohmann::json::parse(read(name));
}

std::vector<std::string> Sandbox::files(const std::string& pattern) const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_ / "work")) {
    const std::string name = entry.path().filename();
    if (testing::Value(name, testing::MatchesRegex(pattern))) names.push_back(name);
  }
  return names;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace strata
