#include "kernels/cutoffs.hpp"

#include <algorithm>
#include <bit>

namespace seqshoal {

int length_class(std::uint32_t length) {
  const int dropped_bits = std::max(0, static_cast<int>(std::bit_width(length)) - 4);
  return 8 * dropped_bits + static_cast<int>(length >> dropped_bits);
}

std::uint32_t shortest_in_class(int length_class) {
  const int dropped_bits = std::max(0, length_class / 8 - 1);
  return static_cast<std::uint32_t>(length_class - 8 * dropped_bits) << dropped_bits;
}

int EvalueCutoffs::cutoff(std::uint32_t query_length, int subject_class) {
  std::vector<int>& row = known_[query_length];
  row.resize(std::max<std::size_t>(row.size(), subject_class + 1));
  if (row[subject_class] == 0) {
    const double shortest = shortest_in_class(subject_class), longest = shortest_in_class(subject_class + 1) - 1;
    // The margin covers rounding, which differs between this bound and a hit's own E-value.
    const auto passes = [&](int score) {
      return statistics_.least_evalue(score, query_length, shortest, longest) <= max_evalue_ * (1 + 1e-9) + 1e-290;
    };
    while (!passes(last_)) ++last_;
    while (last_ > 1 && passes(last_ - 1)) --last_;
    row[subject_class] = last_;
  }
  return row[subject_class];
}

}  // namespace seqshoal
