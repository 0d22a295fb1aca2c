// All that is printed of a pair: its domains, their alignments, and the scores with their bias taken off.
#pragma once

#include <functional>

#include "kernels/striped/profile.hpp"
#include "seqshoal/kernel.hpp"
#include "seqshoal/profiles.hpp"

namespace seqshoal::profiles {

/// How the domains were found.
struct RegionCounts {
  std::uint32_t regions = 0, sampled = 0, overlaps = 0, envelopes = 0;
};

/// Its E-values and thresholds are set later, by rank 0.
struct FoundHit : ProfileHit {
  RegionCounts counts{};
};

struct DomainSettings {
  double least_forward_bits = 0;
  double least_bits = 0;  // with the bias taken off
  std::uint32_t seed = 0;
  std::uint32_t bias_correction = 1;
};

/// As Forward gives a score.
double log_odds_for(double bits, std::size_t subject_length);

struct DomainSearch {
  const striped::Profile* profile;
  std::string_view subject;
  DomainSettings settings;
};

/// On the calling thread. It has no domains if the pair is no hit.
FoundHit find_domains(const DomainSearch& search);

using AnswerAll = std::function<std::vector<striped::Answer>(std::span<const striped::Request>)>;
/// The same for many pairs, whose questions go to `answer_all` together. The threads call `deliver` for each.
void find_domains(std::span<const DomainSearch> searches, const AnswerAll& answer_all, Cpu& cpu,
                  const std::function<void(std::size_t, const FoundHit&)>& deliver);

}  // namespace seqshoal::profiles
