// Which entries of a scan's score table go on to the host.
#pragma once

#include "kernels/gpu/scan_data.hpp"

namespace seqshoal::gpu {

struct Selection {
  const int* scores = nullptr;  // by probe and piece
  const Piece* pieces = nullptr;
  std::uint32_t probe_count = 0, piece_count = 0, cutoff_columns = 0;
  const int* cutoffs = nullptr;
  const int* longest_trusted = nullptr;  // by probe: the scores of longer pieces mean nothing
  int score_limit = 0;                   // and scores from here on are too low
  int* kth_best = nullptr;               // by probe; minus infinity until it is looked for

  SEQSHOAL_INLINE PairScore entry(std::uint32_t index) const {
    return {index / piece_count, index % piece_count, scores[index]};
  }
  SEQSHOAL_INLINE bool trusted(const PairScore& pair) const {
    return static_cast<int>(pieces[pair.piece].length) <= longest_trusted[pair.probe];
  }
  SEQSHOAL_INLINE bool operator()(const PairScore& pair) const {
    const int cutoff = cutoffs[pair.probe * cutoff_columns + pieces[pair.piece].cutoff_column];
    return pair.score >= smaller(larger(cutoff, kth_best[pair.probe]), score_limit) || !trusted(pair);
  }
};

/// The highest 16-bit score that `keep` pieces reach, by bisection over `count_reaching(score)`.
template <class Count>
SEQSHOAL_INLINE int find_kth_best(std::uint32_t keep, Count count_reaching) {
  int score = -32768;
  for (int step = 32768; step > 0; step /= 2) {
    if (count_reaching(score + step) >= keep) score += step;
  }
  return score == -32768 ? minus_infinity : score;
}

}  // namespace seqshoal::gpu
