#include "strata/systems/host_csr.hpp"

#include <numeric>

#include "strata/core/error.hpp"
#include "strata/parallel/memory_check.hpp"

namespace strata {
namespace {

/// Sorts a row's terms by column and adds up duplicates. Zeros are then dropped, if so asked.
template <class Scalar>
void make_canonical(Count row, std::vector<Term<Scalar>>& terms, Zeros zeros) {
  using Item = Term<Scalar>;
  if (terms.size() <= 32) {
    // This insertion sort and the sort below both keep duplicates in their order.
    for (std::size_t k = 1; k < terms.size(); ++k) {
      for (std::size_t at = k; at > 0 && terms[at - 1].column > terms[at].column; --at) {
        std::swap(terms[at - 1], terms[at]);
      }
    }
  } else if (!std::ranges::is_sorted(terms, {}, &Item::column)) {
    std::vector<std::pair<Count, std::size_t>> order(terms.size());
    for (std::size_t k = 0; k < terms.size(); ++k) order[k] = {terms[k].column, k};
    std::ranges::sort(order);
    const std::vector<Item> unsorted = terms;
    for (std::size_t k = 0; k < terms.size(); ++k) terms[k] = unsorted[order[k].second];
  }
  std::size_t kept = 0;
  for (std::size_t k = 0; k < terms.size();) {
    Item sum = terms[k];
    for (++k; k < terms.size() && terms[k].column == sum.column; ++k) sum.value += terms[k].value;
    if (!is_finite(sum.value)) {
      throw InputError("entry ({}, {}) adds up to more than a double holds", row + 1,
                       sum.column + 1);
    }
    if (zeros == Zeros::keep || sum.value != Scalar{}) terms[kept++] = sum;
  }
  terms.resize(kept);
}

/// Numbers the columns of other ranks in ascending order.
class GhostNumbers {
 public:
  explicit GhostNumbers(const std::vector<std::vector<Count>>& mentions) {
    Count total = 0;
    Count highest = 0;
    for (const std::vector<Count>& some : mentions) {
      if (some.empty()) continue;
      const auto [low, high] = std::ranges::minmax(some);
      lowest_ = std::min(lowest_, low);
      highest = std::max(highest, high);
      total += std::ssize(some);
    }
    if (total == 0) return;
    // A table is much faster than sorting and searching. It is used if the columns lie so close
    // together that it is not much larger than their list.
    if (highest - lowest_ < 4 * total) table_.assign(highest - lowest_ + 1, no_row);
    for (const std::vector<Count>& some : mentions) {
      if (table_.empty()) {
        columns_.insert(columns_.end(), some.begin(), some.end());
      } else {
        for (const Count column : some) table_[column - lowest_] = 0;
      }
    }
    std::ranges::sort(columns_);
    columns_.erase(std::ranges::unique(columns_).begin(), columns_.end());
    for (Count at = 0; at < std::ssize(table_); ++at) {
      if (table_[at] == no_row) continue;
      table_[at] = static_cast<Index>(columns_.size());
      columns_.push_back(lowest_ + at);
    }
  }

  [[nodiscard]] Index of(Count column) const {
    if (!table_.empty()) return table_[column - lowest_];
    return static_cast<Index>(std::ranges::lower_bound(columns_, column) - columns_.begin());
  }
  [[nodiscard]] const std::vector<Count>& columns() const { return columns_; }

 private:
  Count lowest_ = std::numeric_limits<Count>::max();
  std::vector<Index> table_;
  std::vector<Count> columns_;
};

template <class Scalar>
void fill_rows(HostCsr<Scalar>& rows, const RowSource<Scalar>& source, Zeros zeros) {
  const Count first = rows.first();
  const Count count = rows.partition.size(rows.world.rank());
  const int tasks = host_tasks(16 * count);
  const auto each_row = [&](const auto& use) {
    on_host_shares(tasks, count, [&](int task, Count begin, Count end) {
      std::vector<Term<Scalar>> terms;
      for (Count row = begin; row < end; ++row) {
        terms.clear();
        source(first + row, terms);
        make_canonical(first + row, terms, zeros);
        use(task, row, terms);
      }
    });
  };
  const auto is_own = [=](Count column) { return column >= first && column < first + count; };

  rows.offsets = {"row offsets", count + 1, Memory::host};
  Count* const offsets = rows.offsets.data();
  std::vector<std::vector<Count>> mentions(tasks);
  each_row([&](int task, Count row, const std::vector<Term<Scalar>>& terms) {
    offsets[row + 1] = std::ssize(terms);
    for (const Term<Scalar>& term : terms) {
      if (!is_own(term.column)) mentions[task].push_back(term.column);
    }
  });
  offsets[0] = 0;
  std::partial_sum(offsets, offsets + count + 1, offsets);
  const GhostNumbers ghosts(std::exchange(mentions, {}));
  rows.ghosts = ghosts.columns();
  if (count + std::ssize(rows.ghosts) > 2 * most_rows_per_rank) {
    throw InputError("a rank's rows refer to over {} columns; use more ranks",
                     2 * most_rows_per_rank);
  }

  rows.columns = {"columns", offsets[count], Memory::host};
  rows.values = {"values", offsets[count], Memory::host};
  each_row([&](int /*task*/, Count row, const std::vector<Term<Scalar>>& terms) {
    Count k = offsets[row];
    for (const Term<Scalar>& term : terms) {
      rows.columns.data()[k] = static_cast<Index>(
          is_own(term.column) ? term.column - first : count + ghosts.of(term.column));
      rows.values.data()[k++] = term.value;
    }
  });
}

}  // namespace

template <class Scalar>
HostCsr<Scalar> assemble(const Communicator& world, const Partition& partition,
                         const RowSource<Scalar>& source, Zeros zeros) {
  HostCsr<Scalar> rows{.world = world,
                       .partition = partition,
                       .offsets = {},
                       .columns = {},
                       .values = {},
                       .ghosts = {}};
  world.fail_together([&] { fill_rows(rows, source, zeros); });
  return rows;
}

template <class Scalar>
Array<Scalar> row_sums(const HostCsr<Scalar>& rows) {
  std::vector<Scalar> sums(rows.count());
  const int tasks = host_tasks(rows.values.size());
  std::vector<int> found_nonzero(tasks);
  on_host_shares(tasks, rows.count(), [&](int task, Count first, Count end) {
    for (Count row = first; row < end; ++row) {
      double rounding = 0;
      rows.for_each_entry(row, [&](Count /*column*/, const Scalar& value) {
        sums[row] += value;
        rounding += 8 * std::numeric_limits<double>::epsilon() * magnitude(value);
      });
      if (found_nonzero[task] == 0 && !(magnitude(sums[row]) <= rounding)) found_nonzero[task] = 1;
    }
  });
  if (!rows.world.any(std::ranges::max(found_nonzero) > 0)) {
    throw InputError(
        "every row adds up to zero, so the matrix is singular and the default b = A·1 is zero; "
        "give a right-hand side with --rhs");
  }
  return {"b", sums};
}

#define INSTANTIATE(Scalar)                                                \
  template HostCsr<Scalar> assemble(const Communicator&, const Partition&, \
                                    const RowSource<Scalar>&, Zeros);      \
  template Array<Scalar> row_sums(const HostCsr<Scalar>&);
STRATA_FOR_DOUBLE_SCALARS(INSTANTIATE)
#undef INSTANTIATE

void require_room_for_system(const Communicator& world, std::string_view what, double rows,
                             double entry_bytes) {
  require_room(world, Memory::host, what, (entry_bytes + bytes_of_row * rows) / world.size(),
               "use more nodes or a smaller system");
  if (rows / world.size() > most_rows_per_rank) {
    throw InputError("{} gives a rank over {} rows; use more ranks", what, most_rows_per_rank);
  }
}

HaloPlan plan_halo(const Communicator& world, const Partition& partition,
                   const std::vector<Count>& ghosts) {
  std::map<int, std::vector<Count>> wanted;
  int owner = 0;
  for (const Count ghost : ghosts) {
    while (ghost >= partition.starts[owner + 1]) ++owner;
    wanted[owner].push_back(ghost);
  }
  const Count first = partition.starts[world.rank()];
  return plan_halo(world, wanted, [first](Count row) { return static_cast<Index>(row - first); });
}

}  // namespace strata
