// The solvers as textbooks give them: serial, dense where that is simplest, and always complex.
#pragma once

#include <complex>
#include <functional>
#include <string_view>
#include <vector>

namespace reference {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
/// By row and then by column.
using Dense = std::vector<Numbers>;

/// Gaussian elimination with partial pivoting.
Numbers solve_directly(Dense a, Numbers b);

// Each of these starts from zero and takes exactly that many iterations. Those without an `inverse`
// are preconditioned by the diagonal.

Numbers jor(const Dense& a, const Numbers& b, double omega, int iterations);
Numbers cg(const Dense& a, const Numbers& b, int iterations);
Numbers bicg(const Dense& a, const Numbers& b, int iterations);
/// Preconditioned from the left.
Numbers gmres(const Dense& a, const Numbers& b, int restart, int iterations);

using Inverse = std::function<Numbers(const Numbers&)>;
Inverse diagonal_inverse(const Dense& a);
/// SaP's, on even partitions of a band.
Inverse sap_inverse(const Dense& a, int partitions, bool coupled);
/// BiCGStab(2), preconditioned from the right.
Numbers bicgstab(const Dense& a, const Numbers& b, const Inverse& inverse, int loops);

/// A few iterations that a solver must repeat when given these parameters.
struct Trial {
  std::string_view solver;
  std::string_view parameters;
  int iterations;
  std::function<Numbers(const Dense& a, const Numbers& b, int iterations)> run;
  /// Whether the solver needs a Hermitian matrix.
  bool hermitian = false;
};
const std::vector<Trial>& trials();

}  // namespace reference
