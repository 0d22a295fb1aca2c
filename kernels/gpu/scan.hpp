// Scans a tile on the GPU: every pair in 16 bits, then in 32 bits those that a bound passed or that overflowed.
#pragma once

#include "kernels/gpu/device_context.hpp"
#include "kernels/gpu/scan_plan.hpp"

namespace seqshoal::gpu {

ScanResult scan(const DeviceContext& context, const ScanTask& task);

/// The first stage alone, with a given plan and for the pieces from `first_piece` on. Scores are those of the plan's
/// recurrence, or `unknown_score`.
std::vector<PairScore> find_candidates(const DeviceContext& context, const ScanTask& task, const LanePlan& plan,
                                       std::size_t first_piece = 0);

constexpr int unknown_score = std::numeric_limits<int>::max();

}  // namespace seqshoal::gpu
