// The E-value threshold as raw scores, so that a scan can drop pairs without floating point.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "kernels/statistics.hpp"

namespace seqshoal {

/// Subject lengths within about 10% of each other share a class, and so a cut-off.
int length_class(std::uint32_t length);
std::uint32_t shortest_in_class(int length_class);

class EvalueCutoffs {
 public:
  EvalueCutoffs(const Statistics& statistics, double max_evalue) : statistics_(statistics), max_evalue_(max_evalue) {}

  /// No lower score passes the threshold, for any subject of the class.
  int cutoff(std::uint32_t query_length, int subject_class);

 private:
  Statistics statistics_;
  double max_evalue_;
  std::unordered_map<std::uint32_t, std::vector<int>> known_;  // by query length and class; 0 until asked for
  int last_ = 1;                                               // neighbours differ little, so the search starts here
};

}  // namespace seqshoal
