#include "kernels/gpu/scan.hpp"

#include "kernels/gpu/pairs.hpp"

namespace seqshoal::gpu {
namespace {

/// A quarter of what a full H100 does, which leaves room for older cards.
constexpr double steps_per_millisecond = 600;

ScanData describe_queries(const DeviceContext& context, const LanePlan& plan) {
  Gpu& gpu = context.gpu;
  ScanData data{plan.shape(), {context.scoring.gaps(), plan.shape().turn_rows()}, context.matrix, context.probe_codes};
  data.probe_offsets = gpu.upload(context.probes.offsets());
  data.lanes = gpu.upload(plan.lanes);
  data.passes = plan.passes();
  data.profiles =
      gpu.allocate<Words<4>>(std::size_t{1} * data.passes * data.shape.profile_entries(data.matrix.letters));
  data.residues = gpu.sequences().residues;
  return data;
}

void describe_subjects(const DeviceContext& context, const LanePlan& lanes, const BundlePlan& plan, ScanData& data) {
  Gpu& gpu = context.gpu;
  data.bundles = gpu.upload(plan.bundles);
  data.piece_count = static_cast<int>(plan.pieces);
  data.bundle_count = static_cast<int>(plan.bundles.size());
  data.letters = gpu.allocate<std::uint8_t>(plan.stored_rows * data.shape.bundle_pieces());
  if (lanes.spans_passes) {
    data.edges = gpu.allocate<Edge>(plan.stored_rows * (warp_lanes / scan_lanes));
    data.progress = context.filled<int>(plan.bundles.size() * data.passes, 0);
  }
  data.ticket_bundles = gpu.upload(plan.ticket_bundles);
  data.tickets_per_pass = static_cast<int>(plan.ticket_bundles.size()) - 1;
  data.next_ticket = context.filled<int>(1, 0);
  data.scores = context.filled<int>(plan.pieces * context.probes.size(), 0x80);
}

void launch_scan(const DeviceContext& context, const LanePlan& lanes, const BundlePlan& plan, const ScanData& data) {
  Gpu& gpu = context.gpu;
  gpu.timed_launch(gpu.stream(), 0, [&] { context.launcher.prepare_scan(gpu.stream(), data); });
  gpu.synchronize();
  const double work_per_row = lanes.work_per_residue() * data.shape.bundle_pieces();
  const auto work_of = [&](int drawn) {
    const int ticket = drawn % data.tickets_per_pass;
    const Bundle &first = plan.bundles[plan.ticket_bundles[ticket]],
                 &last = plan.bundles[plan.ticket_bundles[ticket + 1] - 1];
    return work_per_row * (last.first_row + last.stored_rows() - first.first_row);
  };
  // Each pass starts a chunk after the one before it.
  const double most = data.tickets_per_pass * context.serial_steps(steps_per_millisecond) / chunk_steps;
  context.launch_in_slices(gpu.background_stream(), data.passes * data.tickets_per_pass, most, work_of,
                           [&](int first, int end) {
                             context.launcher.scan(gpu.background_stream(), lanes.shape_index, data, end - first);
                           });
  gpu.synchronize();
}

std::vector<int> longest_trusted(const ScanTask& task) {
  std::vector<int> lengths(task.probes.size(), std::numeric_limits<int>::max());
  for (std::uint32_t probe = 0; probe < task.probes.size() && !task.scoring.gaps().local(); ++probe) {
    lengths[probe] = static_cast<int>(longest_subject_in_16_bits(task.scoring, task.probes[probe]));
  }
  return lengths;
}

/// The cost of rescoring the pairs over that of scanning the tile exactly.
double rescoring_share(const ScanTask& task, const std::vector<PairScore>& pairs, const LanePlan& exact) {
  double work = 0, residues = 0;
  for (const PairScore& pair : pairs) work += pair_work(task.probes.length(pair.probe), task.pieces[pair.piece].length);
  for (const Piece& piece : task.pieces) residues += piece.length;
  return work / (residues * exact.passes() * exact.work_per_residue());
}

void rescore_unknown(const DeviceContext& context, const ScanTask& task, std::vector<PairScore>& pairs) {
  std::vector<PairRequest> requests;
  for (const PairScore& pair : pairs) {
    const Piece& piece = task.pieces[pair.piece];
    if (pair.score == unknown_score) requests.push_back({pair.probe, piece.length, piece.offset});
  }
  const std::vector<Path> paths = run_pairs(context, requests, Wanted::score);
  auto path = paths.begin();
  for (PairScore& pair : pairs) {
    if (pair.score == unknown_score) pair.score = path++->score;
  }
}

}  // namespace

std::vector<PairScore> find_candidates(const DeviceContext& context, const ScanTask& task, const LanePlan& plan,
                                       std::size_t first_piece) {
  Gpu& gpu = context.gpu;
  const std::size_t scratch = gpu.scratch_left();
  const ScanData queries = describe_queries(context, plan);
  const std::vector<int> trusted = longest_trusted(task);
  Selection selection{.probe_count = task.probes.size(), .cutoff_columns = task.cutoff_columns};
  selection.cutoffs = gpu.upload(task.cutoffs);
  selection.longest_trusted = gpu.upload(trusted);
  selection.score_limit = plan.shape().bound() ? bound_limit : local_limit;
  selection.kth_best = gpu.upload(std::vector<int>(task.probes.size(), minus_infinity));

  std::vector<PairScore> candidates;
  for (const std::size_t chunk_scratch = gpu.scratch_left(); first_piece < task.pieces.size();) {
    const auto rest = std::span(task.pieces).subspan(first_piece);
    const BundlePlan bundles = plan_bundles(rest, plan, task.probes.size(), context.spare_bytes());
    ScanData data = queries;
    data.pieces = gpu.upload(rest.data(), bundles.pieces);
    describe_subjects(context, plan, bundles, data);
    launch_scan(context, plan, bundles, data);

    selection.scores = data.scores;
    selection.pieces = data.pieces;
    selection.piece_count = data.piece_count;
    if (!plan.shape().bound() && task.keep > 0 && bundles.pieces > task.keep) {
      gpu.timed_launch(gpu.stream(), 0, [&] { context.launcher.find_kth_best(gpu.stream(), selection, task.keep); });
    }
    for (PairScore pair : context.launcher.select(gpu, selection)) {
      pair.piece += first_piece;
      const bool fits = static_cast<int>(task.pieces[pair.piece].length) <= trusted[pair.probe];
      if (!fits || pair.score >= selection.score_limit) pair.score = unknown_score;
      candidates.push_back(pair);
    }
    gpu.rewind_scratch(chunk_scratch);
    first_piece += bundles.pieces;
  }
  gpu.rewind_scratch(scratch);
  return candidates;
}

ScanResult scan(const DeviceContext& context, const ScanTask& task) {
  // A piece that is too long for a launch, for the memory or for 16 bits goes straight to the second stage.
  const std::vector<int> trusted = longest_trusted(task);
  const double longest =
      std::min({context.serial_steps(steps_per_millisecond), static_cast<double>(context.spare_bytes()) / 128,
                static_cast<double>(*std::max_element(trusted.begin(), trusted.end()))});
  std::uint32_t first_piece = 0;
  while (first_piece < task.pieces.size() && task.pieces[first_piece].length > longest) ++first_piece;

  const std::size_t shared_bytes = context.gpu.shared_memory_bytes();
  const LanePlan plan = best_plan(task, task.filter, shared_bytes);
  ScanResult result{find_candidates(context, task, plan, first_piece)};
  if (plan.shape().bound()) {
    const LanePlan exact = best_plan(task, Filter::exact, shared_bytes);
    for (PairScore& pair : result.pairs) pair.score = unknown_score;
    result.rescoring_share = rescoring_share(task, result.pairs, exact);
    if (result.rescoring_share > 1.5) result.pairs = find_candidates(context, task, exact, first_piece);
  }
  for (std::uint32_t piece = 0; piece < first_piece; ++piece) {
    for (std::uint32_t probe = 0; probe < task.probes.size(); ++probe)
      result.pairs.push_back({probe, piece, unknown_score});
  }
  rescore_unknown(context, task, result.pairs);
  return result;
}

}  // namespace seqshoal::gpu
