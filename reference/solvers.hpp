// The solvers as textbooks give them: serial, dense where that is simplest, and always complex.
#pragma once

#include <complex>
#include <functional>
#include <string_view>
#include <vector>

namespace strata::reference {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
/// A dense matrix is indexed by row and then by column.
using Dense = std::vector<Numbers>;

/// Solves by Gaussian elimination with partial pivoting.
Numbers solve_directly(Dense a, Numbers b);

// Each of these starts from zero and takes exactly that many iterations. Those without an `inverse`
// are preconditioned by the diagonal.

Numbers jor(const Dense& a, const Numbers& b, double omega, int iterations);
Numbers cg(const Dense& a, const Numbers& b, int iterations);
Numbers bicg(const Dense& a, const Numbers& b, int iterations);
/// GMRES is preconditioned from the left.
Numbers gmres(const Dense& a, const Numbers& b, int restart, int iterations);

using Inverse = std::function<Numbers(const Numbers&)>;
Inverse diagonal_inverse(const Dense& a);
/// Returns SaP's approximate inverse of a banded matrix, for partitions of even size.
Inverse sap_inverse(const Dense& a, int partitions, bool coupled);
/// Runs BiCGStab(2), preconditioned from the right.
Numbers bicgstab(const Dense& a, const Numbers& b, const Inverse& inverse, int loops);

/// A few iterations whose result a solver must reproduce when it is given these parameters.
struct Trial {
  std::string_view solver;
  std::string_view parameters;
  int iterations;
  std::function<Numbers(const Dense& a, const Numbers& b, int iterations)> run;
  /// This is true if the solver needs a Hermitian matrix.
  bool hermitian = false;
};
const std::vector<Trial>& trials();

}  // namespace strata::reference
