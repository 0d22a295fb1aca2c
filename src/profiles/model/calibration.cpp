// The method and its constants are those of Eddy (2008), PLoS Comput Biol 4:e1000069.
#include "src/profiles/model/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/cpu/hmm.hpp"

namespace seqshoal::profiles {

std::string random_residues(std::size_t count, std::uint32_t seed) {
  Frequencies bounds{};
  std::partial_sum(background.begin(), background.end(), bounds.begin());
  Dice dice(seed);
  std::string residues(count, ' ');
  for (char& residue : residues) {
    const double roll = dice.roll();
    residue = hmm_letters[std::count_if(bounds.begin(), bounds.end() - 1, [&](double bound) { return bound <= roll; })];
  }
  return residues;
}

Gumbel fit_gumbel(std::span<const double> scores, double lambda) {
  const double least = std::ranges::min(scores);
  double sum = 0;
  for (const double score : scores) sum += std::exp(-lambda * (score - least));
  return {least - std::log(sum / static_cast<double>(scores.size())) / lambda, lambda};
}

Gumbel fit_gumbel(std::span<const double> scores) {
  const double least = std::ranges::min(scores);
  const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size()) - least;
  // The likelihood's slope falls as lambda grows. Scores that are all alike end at the upper limit.
  double low = 1e-3, high = 1e2;
  while (high > 1.0005 * low) {
    const double lambda = std::sqrt(low * high);
    double weights = 0, weighted = 0;
    for (const double score : scores) {
      const double weight = std::exp(-lambda * (score - least));
      weights += weight;
      weighted += weight * (score - least);
    }
    (1 / lambda - mean + weighted / weights > 0 ? low : high) = lambda;
  }
  return fit_gumbel(scores, low);
}

ForwardTail calibrate_forward(std::span<const Node> nodes, std::uint32_t seed) {
  constexpr std::size_t sequences = 200, length = 100;
  constexpr double tail_mass = 0.04, lowest_bits = -20;
  // A journal's fingerprint holds the tail to its last bit, which the number of lanes decides.
  constexpr std::size_t used_lanes = 8;
  const striped::Profile profile(local_model(nodes), used_lanes);
  const std::string residues = random_residues(sequences * length, seed);
  std::vector<double> scores;
  for (std::size_t first = 0; first < residues.size(); first += length) {
    const double nats = cpu::answer({&profile, {&residues[first], length}, Flanks::multihit(length)}).log_odds();
    scores.push_back(std::max((nats - log_odds_of_length(length)) / std::numbers::ln2, lowest_bits));
  }
  // A profile of nothing but X has no information, and would get an infinite slope.
  const double information =
      std::max(static_cast<double>(profile.view().node_count) * mean_relative_entropy(nodes), 0.5);
  const double lambda = std::numbers::ln2 + 1.44 / information;
  const Gumbel bulk = fit_gumbel(scores);
  return {bulk.mu - std::log(-std::log(1 - tail_mass)) / bulk.lambda + std::log(tail_mass) / lambda, lambda};
}

}  // namespace seqshoal::profiles
