#pragma once

#include "solvers/method.hpp"

namespace strata {

/// A pass of BiCGStab(2) with the preconditioner on the right. An iteration is a loop of four
/// products. It fails with `limit` when patience runs out.
template <class Scalar>
std::optional<Status> run_bicgstab(const Preconditioned<Scalar>& a, const Pass<Scalar>& pass,
                                   Patience& patience);

}  // namespace strata
