// Scans a tile on the GPU: every pair with one kernel, then again those that a bound passed or that overflowed.
#pragma once

#include "kernels/gpu/rescoring.hpp"

namespace seqshoal::gpu {

ScanResult scan(const DeviceContext& context, const ScanTask& task);

/// The first stage alone, with given kernels. Scores are those of their recurrence, or `unknown_score`.
std::vector<Candidate> find_candidates(const DeviceContext& context, const ScanTask& task, const KernelChoice& kernels);
double longest_in_a_scan(const DeviceContext& context, const ScanKernel& kernel);

/// What the next filter would cost more, as a share of an exact scan. It would leave some rescoring too.
double affordable_share(const ScanTask& task, const Card& card, const KernelChoice& used, const KernelChoice& exact);
/// Where rescoring would cost more of an exact scan than this, one is made instead.
constexpr double hopeless_share = 1.2;

}  // namespace seqshoal::gpu
