#include "src/plan/timeline.hpp"

#include <utility>

namespace seqshoal {

void Timeline::join(std::vector<Interval>& row, Interval interval) {
  for (; !row.empty() && interval.begin_seconds < row.back().end_seconds + closest_seconds_; --size_) {
    interval.begin_seconds = std::min(interval.begin_seconds, row.back().begin_seconds);
    interval.end_seconds = std::max(interval.end_seconds, row.back().end_seconds);
    row.pop_back();
  }
  row.push_back(interval);
  ++size_;
}

void Timeline::add(const Interval& interval) {
  constexpr std::size_t most_intervals = 20000;
  // Joined with the gaps between them, many short loads would look like one long one.
  if (interval.activity == Activity::loading && interval.end_seconds - interval.begin_seconds < closest_seconds_)
    return;
  join(rows_[{interval.worker, interval.activity}], interval);
  if (size_ <= most_intervals + rows_.size()) return;
  closest_seconds_ *= 2;
  size_ = 0;
  for (auto& [key, row] : rows_) {
    for (const Interval& old : std::exchange(row, {})) join(row, old);
  }
}

std::vector<Interval> Timeline::intervals() const {
  std::vector<Interval> all;
  for (const auto& [key, row] : rows_) all.insert(all.end(), row.begin(), row.end());
  return all;
}

}  // namespace seqshoal
