// Collects a run's intervals in bounded memory, by joining those that are close.
#pragma once

#include <map>

#include "seqshoal/report.hpp"

namespace seqshoal {

class Timeline {
 public:
  /// Intervals come in the order of their ends.
  void add(const Interval& interval);
  std::vector<Interval> intervals() const;

 private:
  void join(std::vector<Interval>& row, Interval interval);

  std::map<std::pair<std::uint32_t, Activity>, std::vector<Interval>> rows_;
  std::size_t size_ = 0;
  double closest_seconds_ = 0.001;
};

}  // namespace seqshoal
