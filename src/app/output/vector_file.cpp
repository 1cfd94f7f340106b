#include "app/output/vector_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>
#include <optional>

#include "app/system/files.hpp"
#include "strata/core/scalar.hpp"

namespace strata {
namespace {

void append_number(std::string& text, double number, char after) {
  constexpr int decimals = 16;
  std::array<char, 32> digits{};
  char* const first = digits.data();
  text.append(first, std::to_chars(first, first + digits.size(), number,
                                   std::chars_format::scientific, decimals)
                         .ptr);
  text.push_back(after);
}

template <class Scalar>
void append_values(OutputFile& file, const std::vector<Scalar>& values) {
  constexpr std::size_t piece = 1U << 16U;
  std::string text;
  for (const Scalar& value : values) {
    append_number(text, real_part(value), is_complex<Scalar> ? ' ' : '\n');
    if (is_complex<Scalar>) append_number(text, imaginary_part(value), '\n');
    if (text.size() < piece) continue;
    file.append(text);
    text.clear();
  }
  file.append(text);
}

}  // namespace

template <class Scalar>
void write_vectors(const Communicator& world, const std::filesystem::path& path,
                   const std::vector<std::vector<Scalar>>& columns) {
  const std::vector<Count> sizes = world.gather_all<Count>(std::ssize(columns.front()));
  std::unique_ptr<OutputFile> file;
  world.on_root([&] {
    file = std::make_unique<OutputFile>(path);
    file->append(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                             is_complex<Scalar> ? "complex" : "real",
                             std::reduce(sizes.begin(), sizes.end()), columns.size()));
  });
  for (const std::vector<Scalar>& values : columns) {
    world.on_root([&] { append_values(*file, values); });
    // The ranks send one at a time, so that the root never holds the whole vector.
    for (int rank = 1; rank < world.size(); ++rank) {
      std::vector<Scalar> received(world.is_root() ? sizes[rank] : 0);
      if (world.is_root()) world.exchange({{SendReceive::of<Scalar>(rank, {}, received)}});
      if (world.rank() == rank) world.exchange({{SendReceive::of<Scalar>(0, values, {})}});
      world.on_root([&] { append_values(*file, received); });
    }
  }
  world.on_root([&] { file->finish(); });
}

template void write_vectors(const Communicator&, const std::filesystem::path&,
                            const std::vector<std::vector<double>>&);
template void write_vectors(const Communicator&, const std::filesystem::path&,
                            const std::vector<std::vector<Complex>>&);

}  // namespace strata
