#pragma once

#include <initializer_list>
#include <memory>

#include "core/recording.hpp"
#include "core/techniques.hpp"
#include "sparse/format.hpp"
#include "sparse/vector_space.hpp"

namespace strata {

struct Modules {
  Choice<FormatModule> format;
  Choice<OrderingModule> ordering;
};

/// The ordering's layout, with rows sorted by length if the format asks for that.
Layout lay_out(const Graph& graph, const Modules& modules);

/// A distributed matrix, reordered and packed. Its vectors come from `space()`.
class Matrix {
 public:
  Matrix(const Communicator& communicator, const Graph& graph, const Vector& values,
         const Modules& modules, const Techniques& techniques);

  [[nodiscard]] const VectorSpace& space() const { return space_; }

  /// y = A x
  void multiply(const Vector& x, Vector& y) { multiply(x, y, nullptr); }
  /// y = A x, and x·y from the same pass.
  LocalSum multiply_and_dot(const Vector& x, Vector& y);
  /// y = A z + beta y, given the product `upper` of z with the diagonal and what lies right of it
  /// on
  /// this rank. Returns p·y.
  LocalSum extend_product(const Vector& upper, const Vector& z, double beta, Vector& y,
                          const Vector& p);
  /// r = b - A x
  void residual(const Vector& b, const Vector& x, Vector& r);
  /// The same for the coarse rows. The other rows of r are left with no meaning.
  void coarse_residual(const Vector& b, const Vector& x, Vector& r);

  /// The positions of the graph's coarse rows, in their order.
  [[nodiscard]] const Array<Index>& coarse_positions() const { return coarse_positions_; }

  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }
  [[nodiscard]] const Vector& inverse_diagonal() const { return inverse_diagonal_; }
  /// Installs another diagonal and returns the old one.
  Vector replace_diagonal(Vector diagonal);

  /// Runs a sweep, and counts the parts that it reads as traffic.
  void sweep(Direction direction, const kernel::Real& kernel, std::initializer_list<Part> read);

  [[nodiscard]] bool has_ghosts() const { return boundary_count_ > 0; }
  /// Multiplies the ghost columns by the other ranks' x, running `meanwhile` during the exchange.
  void update_ghost_product(const Vector& x, const std::function<void()>& meanwhile);
  /// y += factor * (the last ghost product)
  void add_ghost_product(Vector& y, double factor) const;

 private:
  void multiply(const Vector& x, Vector& y, double* block_sums);
  /// x·y from the sums that a kernel left, and from the ghost product that was added to y since.
  [[nodiscard]] LocalSum dot_with_product(const Vector& x) const;
  void residual(const Schedule& rows, const Vector& b, const Vector& x, Vector& r);
  [[nodiscard]] Count bytes_of(std::initializer_list<Part> parts) const;

  VectorSpace space_;
  Array<Index> coarse_positions_;
  Halo halo_;
  std::unique_ptr<PackedParts<double>> parts_;
  Vector diagonal_;
  Vector inverse_diagonal_;

  Schedule forward_;
  Schedule backward_;
  Schedule coarse_rows_;

  /// The latest sweeps, if they are to be replayed. A solver repeats the same few.
  struct RecordedSweep {
    Direction direction;
    kernel::Real kernel;
    Recording recording;
  };
  std::vector<RecordedSweep> sweeps_;
  bool record_sweeps_;

  Array<Index> boundary_;
  Index boundary_count_ = 0;
  Schedule boundary_rows_;
  Vector ghost_product_;
};

}  // namespace strata
