#include "optimizations/solvers/sap/band.hpp"

#include "optimizations/solvers/sap/cuts.hpp"
#include "strata/core/device.hpp"
#include "strata/core/primitives.hpp"

namespace strata::sap {

template <class Scalar>
Band<Scalar>::Band(const HostCsr<Wide>& rows, BandPlan plan)
    : rows_(&rows),
      world_(rows.world),
      plan_(std::move(plan)),
      above_(plan_.coupled && rows.count() > 0 && rows.first() > 0),
      below_(plan_.coupled && rows.count() > 0 &&
             rows.first() + rows.count() < rows.partition.rows()),
      blocks_(partition_shape()) {}

template <class Scalar>
Index Band<Scalar>::cuts() const {
  if (!plan_.coupled || partitions() == 0) return 0;
  return partitions() - 1 + (above_ ? 1 : 0) + (below_ ? 1 : 0);
}

template <class Scalar>
Tip Band<Scalar>::top(Index partition) const {
  const Index cut = partition - (above_ ? 0 : 1);
  if (!plan_.coupled || cut < 0) return {};
  return {.slot = 2 * cut + 1, .first_row = plan_.starts[partition]};
}

template <class Scalar>
Tip Band<Scalar>::bottom(Index partition) const {
  const Index cut = partition + (above_ ? 1 : 0);
  if (cut >= cuts()) return {};
  return {.slot = 2 * cut, .first_row = plan_.starts[partition + 1] - plan_.half_bandwidth};
}

template <class Scalar>
bool Band<Scalar>::runs_backwards(Index partition) const {
  return plan_.places.empty() && top(partition).slot != no_row && bottom(partition).slot == no_row;
}

template <class Scalar>
Shape Band<Scalar>::shape_of(const std::vector<Span>& spans) const {
  return {.spans = spans,
          .places = plan_.places,
          .half_bandwidth = plan_.half_bandwidth,
          .offsets = plan_.dense ? nullptr : rows_->offsets.data(),
          .columns = rows_->columns.data(),
          .interleaved = plan_.interleaved,
          .pipelined = plan_.pipelined};
}

template <class Scalar>
Shape Band<Scalar>::partition_shape() const {
  std::vector<Span> spans;
  for (Index p = 0; p < partitions(); ++p) {
    const Index size = plan_.starts[p + 1] - plan_.starts[p];
    spans.push_back(runs_backwards(p) ? Span{plan_.starts[p + 1] - 1, size, -1}
                                      : Span{plan_.starts[p], size, 1});
  }
  return shape_of(spans);
}

template <class Scalar>
std::pair<Shape, std::vector<Tip>> Band<Scalar>::second_factors() const {
  // Rows further down than this change the top spike's tip less than truncation does.
  const Count depth = 16 * Count{plan_.half_bandwidth} + 256;
  std::vector<Span> spans;
  std::vector<Tip> tips;
  for (Index p = 0; p < partitions() && plan_.places.empty(); ++p) {
    if (top(p).slot == no_row || runs_backwards(p)) continue;
    const auto size =
        static_cast<Index>(std::min<Count>(depth, plan_.starts[p + 1] - plan_.starts[p]));
    spans.push_back({.origin = plan_.starts[p] + size - 1, .size = size, .direction = -1});
    tips.push_back(top(p));
  }
  return {shape_of(spans), tips};
}

template <class Scalar>
double Band<Scalar>::bytes() const {
  if (cuts() == 0) return blocks_.bytes();
  // A cut has six K x K matrices: two couplings, two spikes' tips, and the reduced system before
  // and after factoring.
  const double per_cut = 6.0 * plan_.half_bandwidth * plan_.half_bandwidth * sizeof(Scalar);
  return blocks_.bytes() + Blocks<Scalar>(second_factors().first).bytes() + cuts() * per_cut;
}

template <class Scalar>
Source<Scalar> Band<Scalar>::source() const {
  return {.offsets = offsets_.data(), .columns = columns_.data(), .values = values_.data()};
}

template <class Scalar>
Count Band<Scalar>::factor(const System<Wide>* system, const ShareDone& progress) {
  const bool there = system != nullptr && &system->rows() == rows_;
  offsets_ =
      (there ? system->pattern().offsets : rows_->offsets).mirror("band offsets", Memory::device);
  columns_ =
      (there ? system->pattern().columns : rows_->columns).mirror("band columns", Memory::device);
  values_ = (there ? system->values() : rows_->values).mirror("band values", Memory::device);
  return blocks_.factor(source(), progress);
}

template <class Scalar>
template <class T>
void Band<Scalar>::swap_ends(Array<T>& values, Count size) const {
  if (!above_ && !below_) return;
  const std::array<bool, 2> ends{above_, below_};
  const std::array<Count, 2> own{1, 2 * Count{cuts()} - 2};
  const std::array<Count, 2> theirs{0, 2 * Count{cuts()} - 1};
  Array<T> staged("tips on their way", 4 * size, Memory::staging);
  const auto buffer = [&](int which) { return staged.on_host().subspan(which * size, size); };
  std::vector<SendReceive> swaps;
  for (int end = 0; end < 2; ++end) {
    if (!ends.at(end)) continue;
    copy_indexed<T>(size, {buffer(end).data()}, {values.data() + own.at(end) * size});
    swaps.push_back(SendReceive::of<T>(world_.rank() + 2 * end - 1, buffer(end), buffer(2 + end)));
    world_.counters().value_bytes += size * Count{sizeof(T)};
  }
  device::fence();
  world_.exchange(swaps);
  for (int end = 0; end < 2; ++end) {
    if (ends.at(end)) {
      copy_indexed<T>(size, {values.data() + theirs.at(end) * size}, {buffer(2 + end).data()});
    }
  }
  device::fence();
}

template <class Scalar>
Count Band<Scalar>::couple() {
  if (cuts() == 0) return 0;
  const Index k = plan_.half_bandwidth;
  const Count area = Count{k} * k;
  // At the end of a partition where its elimination finishes, a spike's tip needs only the last K
  // rows of the factors. The other end takes second factors, or a whole solve after the third
  // stage.
  std::vector<Tip> last;
  std::vector<Tip> tops;
  std::vector<Tip> both;
  for (Index p = 0; p < partitions(); ++p) {
    last.push_back(runs_backwards(p) ? top(p) : bottom(p));
    tops.push_back(top(p));
    both.insert(both.end(), {top(p), bottom(p)});
  }
  std::vector<Index> first_rows(2 * Count{cuts()}, no_row);
  for (const Tip& tip : both) {
    if (tip.slot != no_row) first_rows[tip.slot] = tip.first_row;
  }
  couplings_ = couplings_of(source(), *rows_, first_rows, k);
  spikes_ = {"spikes", couplings_.size()};
  blocks_.solve_tips(last, k, couplings_.data(), spikes_.data());
  Count boosts = 0;
  if (!plan_.places.empty()) {
    blocks_.solve_tips(tops, k, couplings_.data(), spikes_.data());
  } else if (auto [shape, tips] = second_factors(); !tips.empty()) {
    Blocks<Scalar> backwards(std::move(shape));
    boosts += backwards.factor(source());
    backwards.solve_tips(tips, k, couplings_.data(), spikes_.data());
  }
  swap_ends(spikes_, area);

  Shape shape{.spans = {}, .places = {}, .half_bandwidth = k, .interleaved = plan_.interleaved};
  for (Index cut = 0; cut < cuts(); ++cut) shape.spans.push_back({.origin = cut * k, .size = k});
  const Array<Scalar> systems = reduced_systems(Cuts<Scalar>{
      .count = cuts(), .size = k, .couplings = couplings_.data(), .spikes = spikes_.data()});
  reduced_ = std::make_unique<Blocks<Scalar>>(std::move(shape));
  boosts += reduced_->factor({.dense = systems.data()});

  blocks_.set_tips(both, k);
  tips_ = {"tips", 2 * Count{k} * cuts()};
  corrections_ = {"corrections", tips_.size()};
  reduced_vectors_ = {"reduced vectors", Count{k} * cuts()};
  return boosts;
}

template <class Scalar>
void Band<Scalar>::apply(const Wide* f, Wide* z) {
  blocks_.start(f, tips_.data());
  if (reduced_) {
    const Cuts<Scalar> all{.count = cuts(),
                           .size = plan_.half_bandwidth,
                           .couplings = couplings_.data(),
                           .spikes = spikes_.data()};
    swap_ends(tips_, plan_.half_bandwidth);
    reduce_tips(all, tips_.data(), reduced_vectors_.data());
    reduced_->start(reduced_vectors_.data(), nullptr);
    reduced_->finish(nullptr, reduced_vectors_.data());
    find_corrections(all, reduced_vectors_.data(), tips_.data(), corrections_.data());
  }
  blocks_.finish(corrections_.data(), z);
}

#define INSTANTIATE(Scalar) template class Band<Scalar>;
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata::sap
