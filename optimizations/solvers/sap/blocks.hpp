// Many independent banded matrices, factored and solved side by side.
//
// - A *span* is one of these matrices: a partition, the top rows of one, or a cut's reduced system.
// - A row's *place* is its number within its span, in the order of elimination.
// - A *group* is the spans that one team of threads works on together. It is a single span, unless
//   the spans are *interleaved* with one in each SIMD lane.
// - A *block* is the unit of storage and arithmetic: `side` x `side` entries of each span of a
//   group. It is either a *tile* of a single span, or one entry of each interleaved span.
// - A *step* is one block row of a group, and so `side` consecutive places of each of its spans.
//   Factoring and solving go through a group step by step.
// - A group's *tail* is its steps from the first one that holds a row of a tip. The tips of a
//   solution can be found, and their right-hand sides changed, by work on the tail alone.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "strata/core/array.hpp"

namespace strata::sap {

/// A span has the rows `origin`, `origin + direction` and so on, and the same columns. A direction
/// of -1 eliminates from the last row upwards, which gives UL factors.
struct Span {
  Index origin;
  Index size;
  Index direction = 1;
};

/// A tip is the K rows from `first_row` on, which lie next to a cut. Its *slot* says which of the
/// caller's K-vectors or K x K matrices go with it, and is `no_row` if the span lacks this tip.
struct Tip {
  Index slot = no_row;
  Index first_row = 0;
};

/// The envelope at one step i. Block row i of L starts in column `first_lower`, and block column i
/// of U in row `first_upper`. Block (i, j) of L is stored as number `edges[i].lower + j`, and that
/// of U as number `edges[j].upper + i`.
struct StepBounds {
  Count lower;
  Count upper;
  Index first_lower;
  Index first_upper;
};

/// Describes where the spans have entries. Everything in it is in host memory.
struct Shape {
  std::vector<Span> spans;
  /// If this is not empty, it has each row's place in its span. All spans must then run forwards.
  std::vector<Index> places;
  Index half_bandwidth = 0;
  /// If the pattern is given as CSR, only its envelope is factored, and otherwise the whole band.
  const Count* offsets = nullptr;
  const Index* columns = nullptr;
  /// With this, each SIMD lane holds another span. Without it, the lanes hold a tile of one span.
  bool interleaved = false;
  /// With this, tiles are factored as in pipelined_factor.hpp.
  bool pipelined = false;
};

/// The entries to factor, in device memory. They are either CSR, or one `dense` matrix for each
/// span, stored column by column.
template <class Scalar>
struct Source {
  const Count* offsets = nullptr;
  const Index* columns = nullptr;
  const DoubleOf<Scalar>* values = nullptr;
  const Scalar* dense = nullptr;
};

/// The spans that one team works on together.
struct Group {
  /// The group has one StepBounds for each of its steps, from this one on.
  Count first_edge;
  Index steps;
  /// The tail starts at this step, which is the first that holds a row of a tip.
  Index tail;
};

/// Groups a shape's spans, and finds which blocks of their factors must be stored.
struct Envelopes {
  /// A block has `side` rows of each of `lanes` spans.
  Envelopes(const Shape& shape, int side, int lanes);

  std::vector<Group> groups;
  std::vector<StepBounds> edges;
  Count lower_blocks = 0;
  Count upper_blocks = 0;
  /// Factoring takes roughly so many products of two blocks.
  double products = 0;
};

/// Takes the share of the first group's steps that has been factored. A GPU never calls it.
using ShareDone = std::function<void(double)>;

template <class Scalar>
class Blocks {
 public:
  using Wide = DoubleOf<Scalar>;

  /// Finds the envelopes, but does not allocate the factors.
  explicit Blocks(Shape shape);
  /// Returns how many spans a group has if they are interleaved.
  static int lanes();

  [[nodiscard]] double bytes() const;
  [[nodiscard]] double flops() const;

  /// Factors every span, and returns how many tiny pivots it boosted.
  Count factor(const Source<Scalar>& source, const ShareDone& progress = {});

  /// Computes the tips of spikes. `tips` has one element for each span. The span is solved for a
  /// right-hand side that is `couplings[slot]` in the tip's rows and zero elsewhere, and the same
  /// rows of the solution go to `spikes[slot]`.
  void solve_tips(const std::vector<Tip>& tips, Index tip_rows, const Scalar* couplings,
                  Scalar* spikes) const;

  /// Sets the tips that `start` and `finish` work with. `tips` has two elements for each span.
  /// Without this call, those methods do a plain solve and ignore their arguments for tips.
  void set_tips(const std::vector<Tip>& tips, Index tip_rows);
  /// Does the forward solve for f, and writes the tips of the solution to `tips`, slot by slot.
  void start(const Wide* f, Wide* tips);
  /// Completes that solve, for a right-hand side of f less `corrections` in the tips' rows.
  void finish(const Wide* corrections, Wide* z);

 private:
  template <class Algebra>
  struct Kernels;
  template <class Job>
  void run(const char* label, const Group* groups, const Job& job) const;
  [[nodiscard]] std::vector<Group> groups_with_tails(const std::vector<Tip>& tips,
                                                     Index tip_rows) const;

  Shape shape_;
  int side_;
  int lanes_;
  Envelopes envelopes_;
  bool threaded_;
  Array<Span> spans_;
  Array<Index> places_;
  Array<Index> rows_by_place_;
  Array<Group> groups_;
  Array<StepBounds> edges_;
  Array<Tip> tips_;
  Index tip_rows_ = 0;
  Array<Scalar> lower_;
  Array<Scalar> upper_;
  /// `y_` keeps the forward solve of f from `start` to `finish`. `x_` is scratch for the tails.
  Array<Scalar> y_;
  Array<Scalar> x_;
};

}  // namespace strata::sap
