#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace strata {

/// Shell code for the first processor that this process may use.
inline constexpr const char* first_processor =
    R"($(sed -nE 's/^Cpus_allowed_list:[^0-9]*([0-9]+).*/\1/p' /proc/self/status))";

struct Finished {
  int status = 0;
  std::string out;
  std::string errors;
  /// Of the largest process.
  double peak_bytes = 0;
};

/// Runs the built programs as a user would, through a shell in an empty folder.
class Sandbox : public testing::Test {
 public:
  Sandbox();
  ~Sandbox() override;

  /// The programs are on the PATH.
  [[nodiscard]] Finished shell(const std::string& command) const;
  /// Puts the launcher in front for more than one rank.
  [[nodiscard]] Finished on_ranks(int ranks, const std::string& command) const;
  [[nodiscard]] bool is_gpu_build() const;
  /// Empty in a build without MPI.
  static std::string launcher();
  /// 1, and these if there is MPI.
  static std::vector<int> rank_counts(std::vector<int> several);

  /// Starts the command, sends it the signal once its output has the text, and waits for its end.
  [[nodiscard]] Finished interrupt(const std::string& command, const std::string& text,
                                   const std::string& signal) const;

  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] nlohmann::json json(const std::string& name) const;
  /// The files in the folder whose names match.
  [[nodiscard]] std::vector<std::string> files(const std::string& pattern) const;

 private:
  std::filesystem::path root_;
};

std::size_t occurrences(const std::string& text, const std::string& part);

}  // namespace strata
