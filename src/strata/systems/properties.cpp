#include "strata/systems/properties.hpp"

#include <bit>
#include <limits>
#include <numeric>

#include "strata/core/hash.hpp"

namespace strata {
namespace {

/// Shares the rows among threads, and returns each thread's result of `work(first row, end)`.
template <class Scalar, class Work>
auto over_rows(const HostCsr<Scalar>& rows, const Work& work) {
  const int tasks = host_tasks(rows.values.size() / 4);
  std::vector<decltype(work(Count{}, Count{}))> results(tasks);
  on_host_shares(tasks, rows.count(),
                 [&](int task, Count first, Count end) { results[task] = work(first, end); });
  return results;
}

/// Returns entry (i, j), or zero if it is not stored. Both indices are local, and j is no ghost.
template <class Scalar>
Scalar entry_at(const HostCsr<Scalar>& rows, Count i, Count j) {
  const Index* const columns = rows.columns.data();
  const Index* const end = columns + rows.offsets.data()[i + 1];
  const Index* const found = std::find(columns + rows.offsets.data()[i], end, j);
  return found == end ? Scalar{} : rows.values.data()[found - columns];
}

/// Compares a few entries with their mirror images. Most matrices that are not symmetric show it at
/// once.
template <class Scalar>
bool sample_is_symmetric(const HostCsr<Scalar>& rows, bool conjugated) {
  constexpr Count samples = 32;
  const std::span<const Count> offsets = rows.offsets.on_host();
  for (Count k = 0; k < rows.values.size(); k += rows.values.size() / samples + 1) {
    const Count row = std::ranges::upper_bound(offsets, k) - offsets.begin() - 1;
    const Index column = rows.columns.data()[k];
    if (column >= rows.count()) continue;
    const Scalar mirror = entry_at(rows, column, row);
    if (rows.values.data()[k] != (conjugated ? conjugate(mirror) : mirror)) return false;
  }
  return true;
}

template <class Scalar>
std::uint64_t checksum(Count low, Count high, const Scalar& value) {
  // Adding zero turns -0 into +0.
  const auto bits = [](double part) { return std::bit_cast<Count>(part + 0.0); };
  auto key = static_cast<Count>(hashed_bits(low, high));
  if constexpr (is_complex<Scalar>) {
    key = static_cast<Count>(hashed_bits(key, bits(value.imaginary)));
  }
  return hashed_bits(key, bits(real_part(value)));
}

}  // namespace

template <class Scalar>
bool is_symmetric(const HostCsr<Scalar>& rows, bool conjugated) {
  if (rows.world.any(!sample_is_symmetric(rows, conjugated))) return false;
  // An entry above the diagonal adds what its mirror image takes away.
  const auto balances = over_rows(rows, [&](Count first, Count end) {
    std::uint64_t balance = 0;
    for (Count row = first; row < end; ++row) {
      const Count i = rows.first() + row;
      rows.for_each_entry(row, [&](Count j, const Scalar& value) {
        if (value == Scalar{}) return;
        if (j >= i) balance += checksum(i, j, value);
        if (j <= i) balance -= checksum(j, i, conjugated ? conjugate(value) : value);
      });
    }
    return balance;
  });
  const auto all = rows.world.gather_all(std::reduce(balances.begin(), balances.end()));
  return std::reduce(all.begin(), all.end()) == 0;
}

template <class Scalar>
std::optional<Index> first_zero_diagonal(const HostCsr<Scalar>& rows) {
  const Count found = std::ranges::min(over_rows(rows, [&](Count first, Count end) -> Count {
    const Count* const offsets = rows.offsets.data();
    const Index* const columns = rows.columns.data();
    // Most rows have their diagonal at the same offset as the row before, so that is tried first.
    Count place = 0;
    for (Count row = first; row < end; ++row) {
      const std::span<const Index> own(columns + offsets[row], columns + offsets[row + 1]);
      if (place >= std::ssize(own) || own[place] != row) {
        place = std::ranges::find(own, row) - own.begin();
      }
      if (place == std::ssize(own) || rows.values.data()[offsets[row] + place] == Scalar{}) {
        return row;
      }
    }
    return rows.count();
  }));
  return found < rows.count() ? std::optional(static_cast<Index>(found)) : std::nullopt;
}

template <class Scalar>
bool fits_single(const HostCsr<Scalar>& rows) {
  static constexpr double limit = 1e30;
  const auto misfits = over_rows(rows, [&](Count first, Count end) {
    const Count* const offsets = rows.offsets.data();
    const Scalar* const values = rows.values.data();
    Count huge = 0;
    Count tiny = 0;
    for (Count k = offsets[first]; k < offsets[end]; ++k) {
      huge += magnitude(values[k]) > limit ? 1 : 0;
      tiny += magnitude(values[k]) < 1 / limit ? 1 : 0;
    }
    const auto is_tiny = [](const Scalar& value) { return magnitude(value) < 1 / limit; };
    for (Count row = first; row < end && tiny > 0; ++row) {
      const std::span<const Scalar> own(values + offsets[row], values + offsets[row + 1]);
      if (!own.empty() && std::ranges::all_of(own, is_tiny)) return Count{1};
    }
    return huge;
  });
  return !rows.world.any(std::ranges::max(misfits) > 0);
}

template <class Scalar>
Count half_bandwidth_of(const HostCsr<Scalar>& rows) {
  const Count own = std::ranges::max(over_rows(rows, [&](Count first, Count end) {
    const Count* const offsets = rows.offsets.data();
    Count widest = 0;
    for (Count row = first; row < end; ++row) {
      if (offsets[row] == offsets[row + 1]) continue;
      const Count i = rows.first() + row;
      widest = std::max({widest, i - rows.global_column(offsets[row]),
                         rows.global_column(offsets[row + 1] - 1) - i});
    }
    return widest;
  }));
  return static_cast<Count>(rows.world.max(static_cast<double>(own)));
}

template <class Scalar>
Profile profile_of(const HostCsr<Scalar>& rows) {
  const auto parts = over_rows(rows, [&](Count first, Count end) {
    Profile part{.dominance = std::numeric_limits<double>::infinity(),
                 .least_row = std::numeric_limits<double>::infinity(),
                 .positive_diagonal = true};
    for (Count row = first; row < end; ++row) {
      const Count i = rows.first() + row;
      Scalar diagonal{};
      double others = 0;
      rows.for_each_entry(row, [&](Count j, const Scalar& value) {
        if (j == i) diagonal = value;
        others += j == i ? 0 : modulus(value);
      });
      part.dominance =
          std::min(part.dominance, diagonal == Scalar{} ? 0 : modulus(diagonal) / others);
      if (const double size = others + modulus(diagonal); size > 0) {
        part.least_row = std::min(part.least_row, size);
        part.largest_row = std::max(part.largest_row, size);
      }
      part.zero_diagonal = part.zero_diagonal || diagonal == Scalar{};
      part.positive_diagonal = part.positive_diagonal && real_part(diagonal) > 0;
    }
    return part;
  });
  const Communicator& world = rows.world;
  const bool symmetric = is_symmetric(rows, false);
  return {.rows = rows.partition.rows(),
          .entries = world.total(rows.values.size()),
          .half_bandwidth = half_bandwidth_of(rows),
          .dominance = world.min(std::ranges::min(parts, {}, &Profile::dominance).dominance),
          .least_row = world.min(std::ranges::min(parts, {}, &Profile::least_row).least_row),
          .largest_row = world.max(std::ranges::max(parts, {}, &Profile::largest_row).largest_row),
          .zero_diagonal = world.any(std::ranges::any_of(parts, &Profile::zero_diagonal)),
          .positive_diagonal = !world.any(!std::ranges::all_of(parts, &Profile::positive_diagonal)),
          .complex = is_complex<Scalar>,
          .symmetric = symmetric,
          .hermitian = is_complex<Scalar> ? is_symmetric(rows, true) : symmetric};
}

#define INSTANTIATE(Scalar)                                                  \
  template bool is_symmetric(const HostCsr<Scalar>&, bool);                  \
  template std::optional<Index> first_zero_diagonal(const HostCsr<Scalar>&); \
  template bool fits_single(const HostCsr<Scalar>&);                         \
  template Count half_bandwidth_of(const HostCsr<Scalar>&);                  \
  template Profile profile_of(const HostCsr<Scalar>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata
