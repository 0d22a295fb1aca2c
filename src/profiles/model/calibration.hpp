// What a profile scores by chance, from seeded random sequences.
#pragma once

#include "src/profiles/model/profile.hpp"

namespace seqshoal::profiles {

/// The letters of the background, one after the other.
std::string random_residues(std::size_t count, std::uint32_t seed);

/// The chance of a score up to x is exp(-exp(-lambda (x - mu))).
struct Gumbel {
  double mu = 0, lambda = 1;
};

/// Both by maximum likelihood.
Gumbel fit_gumbel(std::span<const double> scores);
Gumbel fit_gumbel(std::span<const double> scores, double lambda);

ForwardTail calibrate_forward(std::span<const Node> nodes, std::uint32_t seed);

}  // namespace seqshoal::profiles
