// Chooses each tile's filter from what the last ones cost. A wrong choice costs time, never a hit.
#pragma once

#include <algorithm>

#include "kernels/scan_task.hpp"

namespace seqshoal {

class FilterChoice {
 public:
  Filter next() const { return filter_; }

  /// `rescoring_share` is the ScanResult's for next().
  void observe(double rescoring_share) {
    // What the coarse bound saves against the fine one, and that against the exact scan, in exact scans.
    constexpr double coarse_saving = 0.2, fine_saving = 0.35;
    if (filter_ != Filter::exact && rescoring_share > (filter_ == Filter::coarse_bound ? coarse_saving : fine_saving)) {
      filter_ = filter_ == Filter::coarse_bound ? Filter::fine_bound : Filter::exact;
      tiles_until_retry_ = patience_;
      patience_ = std::min(2 * patience_, 16);
    } else if (filter_ == Filter::coarse_bound) {
      patience_ = 1;
    } else if (rescoring_share < coarse_saving / 2 && --tiles_until_retry_ <= 0) {
      filter_ = filter_ == Filter::exact ? Filter::fine_bound : Filter::coarse_bound;
    }
  }

 private:
  Filter filter_ = Filter::coarse_bound;
  int patience_ = 1, tiles_until_retry_ = 0;
};

}  // namespace seqshoal
