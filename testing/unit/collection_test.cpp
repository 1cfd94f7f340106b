// The formats on public matrices, where a copy of them lies beside the checkout.
#include <cstdio>
#include <filesystem>
#include <map>
#include <sstream>

#include "testing/unit/host_matrix.hpp"

namespace strata {
namespace {

using Value = std::complex<double>;

std::string text_of(const std::filesystem::path& path) {
  // NOLINTNEXTLINE(bugprone-command-processor): the path is the project's own
  std::FILE* const pipe = popen(fmt::format("gzip -dcf '{}'", path.string()).c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("gzip does not start");
  std::string text;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) {
    text.push_back(static_cast<char>(letter));
  }
  EXPECT_EQ(pclose(pipe), 0);
  return text;
}

/// Only as much of Matrix Market as the collection uses. Nothing for a dense vector.
HostRows<Value> read_matrix(const std::filesystem::path& path) {
  std::istringstream file(text_of(path));
  std::string banner;
  std::getline(file, banner);
  const auto says = [&](const char* word) { return banner.find(word) != std::string::npos; };
  std::string line;
  while (std::getline(file, line) && line.starts_with('%')) {
  }
  Index size = 0;
  Index columns = 0;
  std::istringstream(line) >> size >> columns;
  if (size != columns) return {};

  std::vector<std::map<Index, Value>> entries(size);
  for (Index i = 0, j = 0; file >> i >> j;) {
    double real = 1;
    double imaginary = 0;
    if (!says("pattern")) file >> real;
    if (says("complex")) file >> imaginary;
    entries.at(i - 1)[j - 1] += Value(real, imaginary);
    if (i == j || says("general")) continue;
    entries.at(j - 1)[i - 1] +=
        (says("skew") ? -1.0 : 1.0) * Value(real, says("hermitian") ? -imaginary : imaginary);
  }
  EXPECT_TRUE(file.eof());
  HostRows<Value> rows;
  for (const auto& row : entries) rows.emplace_back(row.begin(), row.end());
  return rows;
}

HostRows<double> real_part(const HostRows<Value>& rows) {
  HostRows<double> real(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [column, value] : rows[i]) real[i].emplace_back(column, value.real());
  }
  return real;
}

TEST(Collection, EveryFormatMultipliesEveryMatrix) {
  const std::filesystem::path folder = SOURCE_DIR "/../shared/matrices/real";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no collection in " << folder;
  int matrices = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().filename().string().find(".mtx") == std::string::npos) continue;
    SCOPED_TRACE(file.path());
    const HostRows<Value> rows = read_matrix(file);
    if (rows.empty()) continue;
    ++matrices;
    const HostRows<double> real = real_part(rows);
    for (const auto& format : Formats::allowed_by(Rules::research)) {
      const Modules modules{.format = format, .ordering = Orderings::choose("multicolor")};
      expect_right_product(rows, modules);
      expect_right_product(real, modules);
    }
  }
  EXPECT_GT(matrices, 0);
}

}  // namespace
}  // namespace strata
