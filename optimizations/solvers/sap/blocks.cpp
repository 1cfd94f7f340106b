#include "optimizations/solvers/sap/blocks.hpp"

#include "optimizations/solvers/sap/pipelined_factor.hpp"
#include "optimizations/solvers/sap/team_algebra.hpp"
#include "strata/core/primitives.hpp"

namespace strata::sap {
namespace {

template <class Scalar>
using Tiles = std::conditional_t<on_gpu, TeamAlgebra<Scalar>,
                                 Algebra<Scalar, std::max<int>(8, 64 / sizeof(Scalar)), 1>>;
/// A GPU's threads wait for memory at every step. Tiles need fewer steps, so a GPU uses them even
/// for narrow bands.
template <class Scalar>
using Interleaved =
    std::conditional_t<on_gpu, Tiles<Scalar>, Algebra<Scalar, 1, 64 / sizeof(Scalar)>>;

/// A team that works on tiles has room for one number from each thread.
constexpr TeamNeeds tile_teams{.per_processor = 3, .scratch_bytes = Team::size * sizeof(Complex)};

}  // namespace

template <class Scalar>
template <class Algebra>
struct Blocks<Scalar>::Kernels {
  static Factors<Algebra> factors_of(const Blocks& all, const Group* groups) {
    // The casts are safe, because only the job that factors writes to the factors.
    return {.spans = all.spans_.data(),
            .span_count = static_cast<Index>(all.spans_.size()),
            .places = all.places_.data(),
            .rows_by_place = all.rows_by_place_.data(),
            .groups = groups,
            .edges = all.edges_.data(),
            .lower = const_cast<Scalar*>(all.lower_.data()),
            .upper = const_cast<Scalar*>(all.upper_.data())};
  }

  template <class Job>
  static void run(const char* label, const Blocks& all, const Group* groups, const Job& job) {
    for_each_team<tile_teams>(label, all.groups_.size(), all.threaded_,
                              OnGroup<Algebra, Job>{factors_of(all, groups), job});
  }

  static void factor_in_pipeline(Blocks& all, const Source<Scalar>& source, Array<Count>& boosts) {
    const std::vector<Group>& groups = all.envelopes_.groups;
    if (groups.empty()) return;
    const auto count = static_cast<Index>(groups.size());
    const PipelinedFactor<Algebra> job{
        .factors = factors_of(all, all.groups_.data()),
        .source = source,
        .boosts = boosts.data(),
        .groups = count,
        .items = count * std::ranges::max(groups, {}, &Group::steps).steps};
    for_each_team<tile_teams>("fill band", job.items, true, job);
    // A step can start only when those within its half-bandwidth have, so more teams would only
    // wait.
    const Count useful = count * (2 + divide_up(all.shape_.half_bandwidth, Algebra::side));
    PipelineState progress(count);
    run_pipeline<tile_teams>("factor band", progress, useful, job);
    device::fence();
  }
};

template <class Scalar>
template <class Job>
void Blocks<Scalar>::run(const char* label, const Group* groups, const Job& job) const {
  if (shape_.interleaved) {
    Kernels<Interleaved<Scalar>>::run(label, *this, groups, job);
  } else {
    Kernels<Tiles<Scalar>>::run(label, *this, groups, job);
  }
}

template <class Scalar>
int Blocks<Scalar>::lanes() {
  return Interleaved<Scalar>::lanes;
}

template <class Scalar>
Blocks<Scalar>::Blocks(Shape shape)
    : shape_(std::move(shape)),
      side_(shape_.interleaved ? Interleaved<Scalar>::side : Tiles<Scalar>::side),
      lanes_(shape_.interleaved ? lanes() : 1),
      envelopes_(shape_, side_, lanes_),
      threaded_(envelopes_.groups.size() > 1 && bytes() > 1e5) {}

template <class Scalar>
double Blocks<Scalar>::bytes() const {
  const Count columns = (envelopes_.lower_blocks + envelopes_.upper_blocks) * side_ +
                        2 * std::ssize(envelopes_.edges);
  return static_cast<double>(columns) * side_ * lanes_ * sizeof(Scalar);
}

template <class Scalar>
double Blocks<Scalar>::flops() const {
  return (is_complex<Scalar> ? 8 : 2) * envelopes_.products * side_ * side_ * side_ * lanes_;
}

template <class Scalar>
Count Blocks<Scalar>::factor(const Source<Scalar>& source, const ShareDone& progress) {
  const Count height = Count{side_} * lanes_;
  spans_ = {"spans", shape_.spans};
  groups_ = {"groups", envelopes_.groups};
  edges_ = {"edges", std::exchange(envelopes_.edges, {})};
  if (!shape_.places.empty()) {
    std::vector<Index> rows(shape_.places.size());
    for (const Span& span : shape_.spans) {
      for (Index row = span.origin; row < span.origin + span.size; ++row) {
        rows[span.origin + shape_.places[row]] = row;
      }
    }
    places_ = {"places", shape_.places};
    rows_by_place_ = {"rows by place", rows};
  }
  lower_ = {"lower factors", envelopes_.lower_blocks * height * side_};
  upper_ = {"upper factors", envelopes_.upper_blocks * height * side_};
  Array<Count> boosts("boosted pivots", std::vector<Count>{0});
  const bool pipelined = shape_.pipelined && lanes_ == 1;
  // A single thread zeroes each block column just before it needs it. Several cannot agree on when.
  if (pipelined || on_gpu) fill(upper_, Scalar{});
  if (pipelined) {
    Kernels<Tiles<Scalar>>::factor_in_pipeline(*this, source, boosts);
  } else {
    run("factor band", groups_.data(),
        Factor<Scalar>{
            .source = source, .boosts = boosts.data(), .progress = progress ? &progress : nullptr});
  }
  return boosts.to_host().front();
}

template <class Scalar>
std::vector<Group> Blocks<Scalar>::groups_with_tails(const std::vector<Tip>& tips,
                                                     Index tip_rows) const {
  std::vector<Group> groups = envelopes_.groups;
  for (Group& group : groups) group.tail = group.steps;
  for (std::size_t t = 0; t < tips.size(); ++t) {
    const std::size_t owner = t / (tips.size() / shape_.spans.size());
    const Span& span = shape_.spans[owner];
    Index& tail = groups[owner / lanes_].tail;
    for (Index row = tips[t].first_row;
         row < tips[t].first_row + tip_rows && tips[t].slot != no_row; ++row) {
      tail = std::min(tail, (shape_.places.empty() ? span.direction * (row - span.origin)
                                                   : shape_.places[row]) /
                                side_);
    }
  }
  return groups;
}

template <class Scalar>
void Blocks<Scalar>::solve_tips(const std::vector<Tip>& tips, Index tip_rows,
                                const Scalar* couplings, Scalar* spikes) const {
  const std::vector<Group> groups = groups_with_tails(tips, tip_rows);
  Count longest = 0;
  for (const Group& group : groups) longest = std::max<Count>(longest, group.steps - group.tail);
  const Count each = longest * side_ * side_ * lanes_;
  Array<Scalar> work("spike columns", each * std::ssize(groups));
  const Array<Tip> on_device("tips", tips);
  const Array<Group> with_tails("groups", groups);
  run("solve for spikes", with_tails.data(),
      SolveTips<Scalar>{.tips = on_device.data(),
                        .rows = tip_rows,
                        .couplings = couplings,
                        .spikes = spikes,
                        .work = work.data(),
                        .work_size = each});
  device::fence();
}

template <class Scalar>
void Blocks<Scalar>::set_tips(const std::vector<Tip>& tips, Index tip_rows) {
  groups_ = {"groups", groups_with_tails(tips, tip_rows)};
  tips_ = {"tips", tips};
  tip_rows_ = tip_rows;
  x_ = {"tail solution", edges_.size() * side_ * lanes_};
}

template <class Scalar>
void Blocks<Scalar>::start(const Wide* f, Wide* tips) {
  if (y_.size() == 0) y_ = {"band solution", edges_.size() * side_ * lanes_};
  run("start band solve", groups_.data(),
      StartSolve<Scalar>{
          .work = {.y = y_.data(), .x = x_.data(), .tips = tips_.data(), .tip_rows = tip_rows_},
          .f = f,
          .g = tips});
}

template <class Scalar>
void Blocks<Scalar>::finish(const Wide* corrections, Wide* z) {
  run("finish band solve", groups_.data(),
      FinishSolve<Scalar>{
          .work = {.y = y_.data(), .x = x_.data(), .tips = tips_.data(), .tip_rows = tip_rows_},
          .corrections = corrections,
          .z = z});
}

#define INSTANTIATE(Scalar) template class Blocks<Scalar>;
STRATA_FOR_ALL_SCALARS(INSTANTIATE)
#undef INSTANTIATE

}  // namespace strata::sap
