#include "optimizations/solvers/sap/inverse.hpp"

#include "optimizations/solvers/sap/partitions.hpp"
#include "strata/parallel/memory_check.hpp"
#include "strata/solvers/cost_model.hpp"
#include "strata/systems/rearrange.hpp"

namespace strata::sap {
namespace {

/// Returns the entries of a Permutation that only moves rows between ranks.
std::vector<ScaledEntry> unchanged(const Partition& partition, int rank) {
  std::vector<ScaledEntry> entries;
  for (Count row = partition.starts[rank]; row < partition.starts[rank + 1]; ++row) {
    entries.push_back({.from = row, .factor = 1});
  }
  return entries;
}

}  // namespace

template <class Scalar>
void Inverse<Scalar>::prepare(const Strategy& strategy) {
  const HostCsr<Scalar>& rows = context_->system().rows();
  const Count before = summary_.half_bandwidth_before = half_bandwidth_of(rows);
  const bool trims = strategy.drop_off > 0 || strategy.cap.value_or(before) < before;
  const Count entries = context_->world().total(rows.values.size());
  summary_.banded = strategy.banded.value_or(!strategy.matches.value_or(false) &&
                                             !strategy.third_stage.value_or(false) &&
                                             is_banded(rows.partition.rows(), entries, before));
  summary_.half_bandwidth = before;
  if (summary_.banded && !trims) return;

  // A matrix that may be positive definite is not matched, because that would spoil its symmetry.
  const bool matches = !summary_.banded &&
                       (strategy.matches ? *strategy.matches : !context_->facts.may_be_definite());
  std::vector<SolveReport::NamedCost>& stages = context_->log.report.stages;
  const bool arrow =
      !trims && !strategy.cap && !summary_.pivoted && strategy.partitions.value_or(1) == 1;
  if (!preparation_ || matches != summary_.matched || arrow != summary_.arrow) {
    rows_.reset();
    prepared_for_old_values_ = false;
    preparation_ = std::make_unique<Preparation<Scalar>>(
        rows,
        PreparationPlan{.matches = matches,
                        .scales = strategy.scales,
                        .reorders = strategy.reorders && !summary_.banded,
                        .arrow = arrow},
        stages);
  }
  summary_.matched = matches;
  summary_.arrow = arrow;
  summary_.half_bandwidth = preparation_->half_bandwidth();
  if (strategy.drop_off == 0 && !strategy.cap) return;
  timed(stages, "drop_off", [&] {
    summary_.half_bandwidth = preparation_->after_drop_off(
        strategy.cap.value_or(summary_.half_bandwidth), strategy.drop_off);
  });
}

template <class Scalar>
void Inverse<Scalar>::take_new_values() {
  rows_.reset();
  if (!preparation_) return;
  preparation_->gather();
  prepared_for_old_values_ = true;
}

template <class Scalar>
bool Inverse<Scalar>::drop_old_matching() {
  if (!std::exchange(prepared_for_old_values_, false) || !summary_.matched) return false;
  preparation_.reset();
  return true;
}

template <class Scalar>
double Inverse<Scalar>::factoring_seconds(const Strategy& strategy) {
  prepare(strategy);
  const Partition& partition = context_->system().rows().partition;
  const auto rows = static_cast<double>(partition.rows());
  const auto width = static_cast<double>(summary_.half_bandwidth);
  double multiply_adds = rows * width * width;
  double entries = rows * (2 * width + 1);
  if (preparation_) {
    multiply_adds = std::min(multiply_adds, preparation_->multiply_adds());
    entries = std::min(entries, preparation_->envelope());
  }
  // Factors that leave something out need an iteration, which is long unless they leave out little.
  const bool drops = preparation_ && summary_.half_bandwidth < preparation_->half_bandwidth();
  if (drops && preparation_->weight_beyond(summary_.half_bandwidth) > 0.03) {
    return std::numeric_limits<double>::infinity();
  }
  const Communicator& world = context_->world();
  const Count partitions = choose_partitions(world, partition, summary_.half_bandwidth,
                                             summary_.banded, 1, strategy.partitions)
                               .count;
  const Count workers =
      std::min(partitions, world.total(device::is_gpu() ? 100 : device::task_count()));
  return CostModel(world, context_->facts.profile())
      .factoring_seconds(multiply_adds, entries, static_cast<double>(workers), drops ? 100 : 4);
}

template <class Scalar>
ShareDone Inverse<Scalar>::announce(const Strategy& strategy) {
  // Small factors take no time worth announcing, and the estimate would cost a pass over the
  // matrix.
  const auto width = static_cast<double>(summary_.half_bandwidth);
  if (summary_.bytes * width < 1e11) return {};
  const double seconds = (summary_.single ? 1 : 2) * factoring_seconds(strategy);
  if (seconds >= 1 && std::isfinite(seconds)) {
    context_->log.say(fmt::format("sap: factoring takes {:.3g} GB and roughly {:.0f} s",
                                  summary_.bytes / 1e9, seconds));
  }
  return [context = context_, heartbeat = Heartbeat(2)](double share) mutable {
    if (!heartbeat.due()) return;
    context->log.say(fmt::format("sap: {:.0f}% of the rows are factored, {:.0f} s", 100 * share,
                                 heartbeat.seconds()));
  };
}

template <class Scalar>
const HostCsr<Scalar>& Inverse<Scalar>::arrange(const Partition& partition) {
  const HostCsr<Scalar>& own = context_->system().rows();
  if (rows_ && rows_->partition.starts == partition.starts &&
      arranged_half_bandwidth_ == summary_.half_bandwidth) {
    return *rows_;
  }
  rows_.reset();
  if (!preparation_ && partition.starts == own.partition.starts) return own;
  timed(context_->log.report.stages, "assembly", [&] {
    const Communicator& world = context_->world();
    if (preparation_) {
      rows_ =
          std::make_unique<HostCsr<Scalar>>(preparation_->band(partition, summary_.half_bandwidth));
      into_ = std::make_unique<Permutation<Scalar>>(preparation_->into(partition));
      out_of_ = std::make_unique<Permutation<Scalar>>(preparation_->out_of(partition));
    } else {
      rows_ = std::make_unique<HostCsr<Scalar>>(reassigned(own, partition));
      into_ = std::make_unique<Permutation<Scalar>>(world, own.partition,
                                                    unchanged(partition, world.rank()));
      out_of_ = std::make_unique<Permutation<Scalar>>(world, partition,
                                                      unchanged(own.partition, world.rank()));
    }
    band_vector_ = {"shuffled", rows_->count()};
  });
  arranged_half_bandwidth_ = summary_.half_bandwidth;
  return *rows_;
}

template <class Scalar>
template <class Inner>
bool Inverse<Scalar>::factor(const Strategy& strategy, std::unique_ptr<Band<Inner>>& band) {
  const Communicator& world = context_->world();
  std::vector<SolveReport::NamedCost>& stages = context_->log.report.stages;
  const Count k = summary_.half_bandwidth;
  PartitionPlan partitions =
      choose_partitions(world, context_->system().rows().partition, k, summary_.banded,
                        Blocks<Inner>::lanes(), strategy.partitions);
  const HostCsr<Scalar>& rows = arrange(partitions.ranks);
  summary_.partitions = partitions.count;
  summary_.coupled = strategy.coupled.value_or(true) && k > 0 && partitions.count > 1;
  summary_.block_half_bandwidth = k;
  BandPlan plan{.starts = std::move(partitions.starts),
                .half_bandwidth = static_cast<Index>(k),
                .coupled = summary_.coupled,
                .dense = summary_.banded,
                .interleaved = partitions.interleaved,
                .pipelined = strategy.pipelined,
                .places = {}};
  if (!summary_.banded &&
      strategy.third_stage.value_or(partitions.count > (summary_.coupled ? 2 : 1))) {
    timed(stages, "third_stage", [&] {
      auto [places, width] = third_stage(rows, plan.starts);
      const auto widest = static_cast<Count>(world.max(width));
      // The third stage scatters the tips' rows, so each spike then takes a whole solve. Only a
      // much narrower band repays that.
      if (!strategy.third_stage && summary_.coupled && 4 * widest > k) return;
      plan.places = std::move(places);
      summary_.block_half_bandwidth = widest;
    });
  }

  auto planned = std::make_unique<Band<Inner>>(rows, std::move(plan));
  summary_.bytes = world.sum(planned->bytes());
  // Room must remain for the outer iteration's vectors and packed matrix, which come later.
  const System<Scalar>& system = context_->system();
  const auto reserve = static_cast<double>(2 * system.values().bytes() +
                                           16 * Count{sizeof(Scalar)} * system.rows().count());
  if (!has_room(world, Memory::device, planned->bytes() + reserve)) return false;
  const ShareDone progress = announce(strategy);
  Count boosted = 0;
  timed(stages, "factoring",
        [&] { world.fail_together([&] { boosted = planned->factor(&system, progress); }); });
  if (summary_.coupled) timed(stages, "spikes", [&] { boosted += planned->couple(); });
  summary_.boosted_pivots = world.total(boosted);
  band = std::move(planned);
  return true;
}

template <class Scalar>
bool Inverse<Scalar>::factor_with_pivoting() {
  const Communicator& world = context_->world();
  const Count size = context_->system().rows().partition.rows();
  summary_.partitions = 1;
  summary_.coupled = false;
  summary_.block_half_bandwidth = summary_.half_bandwidth;
  summary_.bytes = Pivoted<Scalar>::bytes(size, summary_.half_bandwidth);
  // The factors are made on the host and then copied, so they need room twice.
  if (!has_room(world, Memory::host, world.is_root() ? 2 * summary_.bytes : 0)) return false;
  const HostCsr<Scalar>& rows = arrange(Partition::all_on_root(size, world.size()));
  timed(context_->log.report.stages, "factoring", [&] {
    world.fail_together(
        [&] { pivoted_ = std::make_unique<Pivoted<Scalar>>(rows, summary_.half_bandwidth); });
  });
  summary_.boosted_pivots = world.total(pivoted_->boosted());
  return true;
}

template <class Scalar>
bool Inverse<Scalar>::factor(const Strategy& strategy) {
  if (summary_.pivoted) return factor_with_pivoting();
  return summary_.single ? factor(strategy, single_) : factor(strategy, double_);
}

template <class Scalar>
void Inverse<Scalar>::build(const Strategy& given) {
  single_.reset();
  double_.reset();
  pivoted_.reset();
  summary_.pivoted = given.pivots.value_or(false);
  summary_.single = given.single && !summary_.pivoted;
  for (Strategy strategy = given;;) {
    prepare(strategy);
    if (factor(strategy)) break;
    const std::string lack =
        fmt::format("factors with a half-bandwidth of {} need {:.3g} GB, which is not free",
                    summary_.half_bandwidth, summary_.bytes / 1e9);
    if (given.cap || summary_.pivoted || summary_.half_bandwidth == 0) {
      throw ResourceError("sap's {}; lower its cap, or use more nodes", lack);
    }
    // Factors that drop entries are inexact anyway, and not worth more than a few thousand
    // products.
    const Profile& matrix = context_->facts.profile();
    const double cheap =
        100 * std::sqrt(static_cast<double>(matrix.entries) / static_cast<double>(matrix.rows));
    const Count cap = std::min(summary_.half_bandwidth / 2, static_cast<Count>(cheap));
    strategy.cap = cap;
    context_->log.note(fmt::format("{}; dropping what lies beyond {}", lack, cap));
  }
  summary_.dropped = preparation_ && summary_.half_bandwidth < preparation_->half_bandwidth();
  report();
}

template <class Scalar>
void Inverse<Scalar>::report() {
  SolveReport& report = context_->log.report;
  const auto figure = [&](const char* name, Count value) {
    report.set_figure(name, static_cast<double>(value));
  };
  figure("partitions", summary_.partitions);
  figure("coupled", summary_.coupled ? 1 : 0);
  figure("half_bandwidth_before", summary_.half_bandwidth_before);
  figure("half_bandwidth_after", summary_.half_bandwidth);
  figure("block_half_bandwidth", summary_.block_half_bandwidth);
  figure("boosted_pivots", summary_.boosted_pivots);
  report.set_figure("factor_bytes", summary_.bytes);
  const char* const joined = summary_.coupled ? ", coupled" : ", decoupled";
  context_->log.note(
      fmt::format("sap: {} input, half-bandwidth {}, {} partition(s){}, {} factors{}{}",
                  summary_.banded ? "banded" : "sparse", summary_.half_bandwidth,
                  summary_.partitions, summary_.partitions == 1 ? "" : joined,
                  summary_.single ? "single" : "double", summary_.pivoted ? " with pivoting" : "",
                  summary_.boosted_pivots == 0
                      ? ""
                      : fmt::format(", {} tiny pivot(s) boosted", summary_.boosted_pivots)));
}

template <class Scalar>
void Inverse<Scalar>::apply(const Array<Scalar>& f, Array<Scalar>& z) {
  if (rows_) into_->apply(f, band_vector_);
  const Scalar* const from = rows_ ? band_vector_.data() : f.data();
  Scalar* const to = rows_ ? band_vector_.data() : z.data();
  if (single_) {
    single_->apply(from, to);
  } else if (double_) {
    double_->apply(from, to);
  } else {
    pivoted_->apply(from, to);
  }
  if (rows_) out_of_->apply(band_vector_, z);
}

template class Inverse<double>;
template class Inverse<Complex>;

}  // namespace strata::sap
