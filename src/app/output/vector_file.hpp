#pragma once

#include <filesystem>
#include <vector>

#include "parallel/communicator.hpp"

namespace strata {

/// Collective. Writes the ranks' values in turn as a Matrix Market array, with 17 digits.
template <class Scalar>
void write_vector(const Communicator& world, const std::filesystem::path& path,
                  const std::vector<Scalar>& values);

}  // namespace strata
