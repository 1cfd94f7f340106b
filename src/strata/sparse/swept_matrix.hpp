#pragma once

#include "strata/core/primitives.hpp"
#include "strata/core/recording.hpp"
#include "strata/sparse/matrix.hpp"
#include "strata/sparse/sweep_schedules.hpp"

namespace strata {

/// The two modules that decide how a matrix is stored and swept.
struct Modules {
  Choice<FormatModule> format;
  Choice<OrderingModule> ordering;
};

/// Returns the ordering's layout, with rows sorted by length if the format wants that.
std::shared_ptr<const Layout> lay_out(const Graph& graph, const Modules& modules);

/// A matrix whose rows follow an ordering, and whose triangles are stored apart, so that it can run
/// Gauss-Seidel sweeps and triangular solves besides products. split.hpp defines its parts L, U and
/// C.
template <class Scalar>
class SweptMatrix : public Matrix<Scalar> {
 public:
  using Values = Array<Scalar>;

  /// The layout must be a swept one, as `lay_out` above returns.
  SweptMatrix(const Communicator& communicator, const std::shared_ptr<const Layout>& layout,
              const Graph& graph, const Array<DoubleOf<Scalar>>& values,
              const Choice<FormatModule>& format, const Techniques& techniques)
      : SweptMatrix(communicator, layout, graph.matrix,
                    look_up(layout->position, graph.coarse_rows), values, format, techniques) {}

  /// Returns the positions of the graph's coarse rows, in the order in which the graph lists them.
  [[nodiscard]] const Array<Index>& coarse_positions() const { return coarse_positions_; }
  /// Forms r = b - A x for the coarse rows. The other rows of r are left with no meaning.
  void coarse_residual(const Values& b, const Values& x, Values& r) {
    this->product(coarse_rows_, &b, x, r, {}, nullptr);
  }

  /// Forms y = A z + beta y and returns this rank's share of p·y. `upper` must hold (D + U + C) z,
  /// so that only L and the ghost part are read.
  LocalSum extend_product(const Values& upper, const Values& z, double beta, Values& y,
                          const Values& p)
    requires std::is_same_v<Scalar, double>;

  [[nodiscard]] const Values& diagonal() const { return this->diagonal_; }
  /// Installs another diagonal, and returns the old one.
  Values replace_diagonal(Values diagonal);

  /// Runs a sweep's kernel over this rank's rows. It exchanges no ghosts.
  void sweep(Direction direction, const kernel::Any<Scalar>& kernel);
  /// Solves (D + L) D⁻¹ (D + U + C) x = b on this rank's rows, which is symmetric Gauss-Seidel from
  /// x = 0. The old x must be finite, because padding multiplies it by zero. If `carried` is not
  /// null, it also stores carried = U x.
  void sweep_from_zero(const Values& b, Values& x, Scalar* carried = nullptr) {
    sweep_from_zero(this->inverse_diagonal_, b, x, carried);
  }
  /// Solves with another diagonal D, whose `inverses` it takes.
  void sweep_from_zero(const Values& inverses, const Values& b, Values& x,
                       Scalar* carried = nullptr);

  /// Exchanges the ghosts of x and forms the ghost product. While it waits, it forms as many of the
  /// next forward sweep's upper sums as there is time for.
  kernel::EarlySums exchange_before_sweep(const Values& x, const kernel::UpperSums& sums)
    requires std::is_same_v<Scalar, double>;

  /// Returns the time spent so far on recording sweeps as graphs.
  [[nodiscard]] double recording_seconds() const { return recording_seconds_; }

 private:
  SweptMatrix(const Communicator& communicator, const std::shared_ptr<const Layout>& shared_layout,
              const Pattern& pattern, Array<Index> coarse_positions,
              const Array<DoubleOf<Scalar>>& values, const Choice<FormatModule>& format,
              const Techniques& techniques);

  struct RecordedSweep {
    Direction direction;
    kernel::Any<Scalar> kernel;
    Recording recording;
  };

  Array<Index> coarse_positions_;
  SweepSchedules sweep_schedules_;
  Schedule coarse_rows_;
  /// `portion_of_block_[block]` is the portion of the layout's `matrix_schedule` that visits the
  /// block.
  Array<std::uint8_t> portion_of_block_;
  bool record_sweeps_;
  /// A solver repeats the same few sweeps, so the latest are kept for replay.
  std::vector<RecordedSweep> sweeps_;
  double recording_seconds_ = 0;
};

}  // namespace strata
