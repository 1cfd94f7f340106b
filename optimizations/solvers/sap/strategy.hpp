#pragma once

#include <array>
#include <optional>

#include "strata/core/parameters.hpp"

namespace strata::sap {

inline constexpr std::array parameters{
    Parameter{"partitions", "auto", "auto|N",
              "SaP's diagonal blocks; lowered until each is longer than the band is wide", true},
    Parameter{"coupling", "auto", "auto|coupled|decoupled",
              "Whether SaP joins its blocks by truncated spikes", true},
    Parameter{"input", "auto", "auto|banded|sparse", "A banded matrix is factored as it is"},
    Parameter{"matching", "auto", "auto|yes|no",
              "Permutes a sparse matrix's rows for a heavy diagonal"},
    Parameter{"scaling", "yes", "yes|no", "Scales the matched diagonal to 1"},
    Parameter{"reordering", "yes", "yes|no", "Cuthill-McKee on a sparse matrix"},
    Parameter{"drop-off", "0", "0..1",
              "The share of the matrix's squared norm that SaP may drop to narrow the band", true},
    Parameter{"cap", "auto", "auto|0|N",
              "The widest half-bandwidth that is kept; auto keeps what fits in memory"},
    Parameter{"third-stage", "auto", "auto|yes|no", "Cuthill-McKee again inside each block"},
    Parameter{"pivoting", "auto", "auto|yes|no",
              "Partial pivoting, in double precision and one partition; auto as a last resort"},
    Parameter{"pipelined", "no", "yes|no",
              "Shares the factoring of each partition among threads, or a GPU's multiprocessors"},
    Parameter{"outer", "auto", "auto|bicgstab|cg",
              "The solver's iteration; auto first tries plain refinement"},
};

/// The choices for one factorisation, which `parameters` describes. An empty one is made from the
/// matrix. The solver starts with the user's choices, and changes the open ones if it stalls.
struct Strategy {
  Strategy(const Parameters& given, bool single_allowed)
      : single(single_allowed),
        partitions(given.whole("partitions")),
        coupled(either(given, "coupling", "coupled")),
        banded(either(given, "input", "banded")),
        matches(either(given, "matching", "yes")),
        scales(given.text("scaling") == "yes"),
        reorders(given.text("reordering") == "yes"),
        drop_off(given.number("drop-off").value_or(0)),
        cap(given.whole("cap")),
        third_stage(either(given, "third-stage", "yes")),
        pivots(either(given, "pivoting", "yes")),
        pipelined(given.text("pipelined") == "yes") {}

  bool single;
  std::optional<Count> partitions;
  std::optional<bool> coupled;
  std::optional<bool> banded;
  std::optional<bool> matches;
  bool scales;
  bool reorders;
  double drop_off;
  std::optional<Count> cap;
  std::optional<bool> third_stage;
  std::optional<bool> pivots;
  bool pipelined;

 private:
  static std::optional<bool> either(const Parameters& given, std::string_view name,
                                    std::string_view yes) {
    return given.text(name) == "auto" ? std::nullopt : std::optional(given.text(name) == yes);
  }
};

}  // namespace strata::sap
