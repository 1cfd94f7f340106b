// The banded stage of SaP, which approximates the inverse of a matrix of half-bandwidth K.
//
// - A *partition* is a diagonal block Aᵢ of the band. Each is factored on its own, in parallel.
// - A *cut* is the boundary between two partitions. Two K x K *couplings* lie outside the
//   partitions there: B in the rows above the cut, and C in the rows below it.
// - A *tip* is the K rows of a partition that lie next to a cut. A partition has a top tip and a
//   bottom one, except at the ends of the matrix. The tip of a vector or a spike is its part in
//   those rows.
// - A *spike* is V = Aᵢ⁻¹ [0; B] or W = Aᵢ⁻¹ [C; 0], which has K columns and is as tall as the
//   partition. It says how the partition's solution depends on the unknowns across the cut.
//
// Decoupled SaP ignores the couplings. Coupled SaP *truncates* each spike to its tip at its own
// cut, which leaves each cut an independent K x K *reduced system*. To apply M⁻¹, it solves with
// each partition for the tips of g = Aᵢ⁻¹ f, and solves the reduced systems for the unknowns at the
// cuts. It then moves their products with the couplings to the right-hand side, and solves with
// each partition again. That is exact for two partitions, and nearly so if the spikes decay.
#pragma once

#include <memory>

#include "optimizations/solvers/sap/blocks.hpp"
#include "strata/systems/system.hpp"

namespace strata::sap {

struct BandPlan {
  /// This rank's partitions start at these local rows, and the last element is the end of the last
  /// one. Ranks that have rows must come before those that have none. Coupled partitions must be
  /// longer than the half-bandwidth.
  std::vector<Index> starts;
  Index half_bandwidth = 0;
  bool coupled = true;
  /// A dense band is taken to be full, so no envelope is sought inside it.
  bool dense = true;
  /// With this, each SIMD lane takes a partition of its own.
  bool interleaved = false;
  /// With this, several teams share the factoring of each partition.
  bool pipelined = false;
  /// After the third stage, this has each row's place in its partition. Otherwise it is empty.
  std::vector<Index> places;
};

/// This rank's factored partitions, and the cuts that they border. All ranks must call `couple` and
/// `apply` together, because neighbours exchange tips.
template <class Scalar>
class Band {
 public:
  using Wide = DoubleOf<Scalar>;

  /// Plans the factors, but does not allocate them. `rows` must last until `couple` has returned.
  Band(const HostCsr<Wide>& rows, BandPlan plan);

  [[nodiscard]] double bytes() const;
  [[nodiscard]] double flops() const { return blocks_.flops(); }

  // These two return how many tiny pivots this rank boosted.

  /// Factors the partitions. If the rows are those of `system`, a GPU needs no second copy of them.
  Count factor(const System<Wide>* system = nullptr, const ShareDone& progress = {});
  /// Finds the spikes' tips, and factors the reduced systems.
  Count couple();

  /// Sets z = M⁻¹ f. Both have this rank's rows, and are in device memory.
  void apply(const Wide* f, Wide* z);

  /// Returns the tips of V and then W for each cut that this rank borders, column by column.
  [[nodiscard]] const Array<Scalar>& spikes() const { return spikes_; }

 private:
  [[nodiscard]] Index partitions() const { return static_cast<Index>(plan_.starts.size() - 1); }
  [[nodiscard]] Index cuts() const;
  [[nodiscard]] Tip top(Index partition) const;
  [[nodiscard]] Tip bottom(Index partition) const;
  /// Returns true if the partition is factored from its last row upwards, as UL. That suits one
  /// with only a top tip, because its elimination then finishes at that tip.
  [[nodiscard]] bool runs_backwards(Index partition) const;
  [[nodiscard]] Shape shape_of(const std::vector<Span>& spans) const;
  [[nodiscard]] Shape partition_shape() const;
  /// Returns the spans of the extra UL factors, and their tips. A partition with two tips needs
  /// such factors for its top spike.
  [[nodiscard]] std::pair<Shape, std::vector<Tip>> second_factors() const;
  [[nodiscard]] Source<Scalar> source() const;
  /// Exchanges values with the neighbouring ranks, so that both have both slots of the cut between
  /// them. `values` has `size` elements for each slot.
  template <class T>
  void swap_ends(Array<T>& values, Count size) const;

  const HostCsr<Wide>* rows_;
  Communicator world_;
  BandPlan plan_;
  /// These say whether a cut lies before this rank's first row, and after its last.
  bool above_;
  bool below_;
  Blocks<Scalar> blocks_;
  Array<Count> offsets_;
  Array<Index> columns_;
  Array<Wide> values_;

  // A cut has two slots in each of the next four arrays: one for the bottom tip above it, and one
  // for the top tip below it.
  Array<Scalar> couplings_;
  Array<Scalar> spikes_;
  Array<Wide> tips_;
  Array<Wide> corrections_;
  std::unique_ptr<Blocks<Scalar>> reduced_;
  Array<Wide> reduced_vectors_;
};

}  // namespace strata::sap
