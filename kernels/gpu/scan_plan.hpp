// How a scan is laid out: plain values in, plain values out.
#pragma once

#include <optional>
#include <span>

#include "kernels/gpu/scan_data.hpp"

namespace seqshoal::gpu {

/// Work is counted in cells of a kernel of this speed; see ScanShape::tcups.
constexpr double unit_tcups = 12;

struct LanePlan {
  int shape_index = 0;
  std::vector<LaneParts> lanes{};
  bool spans_passes = false;

  const ScanShape& shape() const { return scan_shapes[shape_index]; }
  int passes() const { return static_cast<int>(lanes.size()) / scan_lanes; }
  /// Of one subject residue in one pass, padding included.
  double work_per_residue() const;
};

/// Whether a shape gives right answers for this scoring.
bool suits(const ScanShape& shape, const Scoring& scoring);
LanePlan plan_lanes(const Probes& probes, int shape_index);
/// The fastest plan for the filter, or for an exact scan where no bound suits.
LanePlan best_plan(const ScanTask& task, Filter filter, std::size_t shared_memory_bytes);

/// The pieces that one launch sequence takes, and the thread blocks that share each of its passes.
struct BundlePlan {
  std::vector<Bundle> bundles{};
  std::vector<int> ticket_bundles{};
  std::size_t pieces = 0, stored_rows = 0;
};

/// Takes as many of the first pieces as fit in `bytes`, and at least one bundle.
BundlePlan plan_bundles(std::span<const Piece> pieces, const LanePlan& lanes, std::size_t probes, std::size_t bytes);

}  // namespace seqshoal::gpu
