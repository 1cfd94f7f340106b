#pragma once

#include <optional>

#include "sparse/vector_space.hpp"

namespace strata {

class Preconditioner {
 public:
  Preconditioner() = default;
  Preconditioner(const Preconditioner&) = delete;
  Preconditioner& operator=(const Preconditioner&) = delete;
  virtual ~Preconditioner() = default;

  /// z = M⁻¹ r, for a z that is finite. Returns r·z if that came for free.
  virtual std::optional<LocalSum> apply(const Vector& r, Vector& z) = 0;
};

}  // namespace strata
