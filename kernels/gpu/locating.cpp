#include "kernels/gpu/locating.hpp"

#include <bit>

#include "kernels/gpu/scan.hpp"

namespace seqshoal::gpu {
namespace {

/// Rows of a piece of the task, in the direction of reading.
struct Rows {
  std::uint32_t probe, subject, begin, end;

  auto operator<=>(const Rows&) const = default;
};

/// The last lane lags by so many rows, and so does what it marks.
constexpr std::uint32_t lag = scan_lanes - 1;
/// With the warming up, the lag and the rest of a turn, these fill the chunks that have a mark.
constexpr std::uint32_t most_rows = (marked_chunks - 1) * chunk_steps - 2 * scan_lanes;

/// Sorts them, and makes one of those that touch.
std::vector<Rows> joined(std::vector<Rows> all) {
  std::ranges::sort(all);
  std::vector<Rows> result;
  for (const Rows& next : all) {
    Rows* last = result.empty() ? nullptr : &result.back();
    if (last != nullptr && last->probe == next.probe && last->subject == next.subject && last->end >= next.begin) {
      last->end = std::max(last->end, next.end);
    } else {
      result.push_back(next);
    }
  }
  return result;
}

void cut(const Rows& rows, std::uint32_t length, std::vector<Rows>& parts) {
  for (std::uint32_t begin = rows.begin; begin < rows.end; begin = parts.back().end)
    parts.push_back({rows.probe, rows.subject, begin, begin + std::min(length, rows.end - begin)});
}

std::uint32_t first_scanned(const Rows& rows) { return rows.begin < chunk_steps ? 0 : rows.begin - chunk_steps; }

void add_marked(const Rows& rows, std::uint32_t marks, std::vector<Rows>& chunks) {
  for (; marks != 0; marks &= marks - 1) {
    const std::uint32_t first = first_scanned(rows) + std::countr_zero(marks) * chunk_steps;
    const Rows chunk{rows.probe, rows.subject, std::max(first, rows.begin + lag) - lag,
                     std::min(first + chunk_steps, rows.end)};
    if (chunk.begin < chunk.end) chunks.push_back(chunk);
  }
}

/// The scans in one direction of reading.
class Marker {
 public:
  /// The context's probes run in that direction.
  Marker(const DeviceContext& context, const ScanTask& task, Marks marks)
      : context_(context), subjects_(task.pieces), task_{task.scoring, task.residues, context.probes,
                                                         {},           task.cutoffs,  task.cutoff_columns} {
    task_.marks = marks;
  }

  std::uint32_t piece_rows(const ScanKernel& kernel) const {
    const double rows = longest_in_a_scan(context_, kernel) - 2 * chunk_steps;
    return static_cast<std::uint32_t>(std::clamp<double>(rows, chunk_steps, most_rows));
  }

  /// All probes in all parts, longest first. A candidate's score has the marks.
  std::vector<Candidate> scan(std::span<const Rows> parts, const KernelChoice& kernels) {
    take(parts);
    return find_candidates(context_, task_, kernels);
  }

  /// The chunks that an exact scan of each part marks.
  std::vector<Rows> marked(std::span<const Rows> parts) {
    std::vector<Rows> chunks;
    for (const Candidate& candidate : rescored(parts))
      add_marked(parts[candidate.pair.piece], candidate.pair.score, chunks);
    return chunks;
  }

  std::vector<Candidate> rescored(std::span<const Rows> parts) {
    take(parts);
    std::vector<Candidate> candidates;
    candidates.reserve(parts.size());
    for (std::uint32_t k = 0; k < parts.size(); ++k)
      candidates.push_back({{parts[k].probe, k}, {task_.pieces[k].length, task_.probes.length(parts[k].probe)}});
    candidates = Rescoring(context_, task_, std::move(candidates)).run_bundles();
    if (task_.marks == Marks::none) score_unknown(context_, task_, candidates);
    return candidates;
  }

 private:
  void take(std::span<const Rows> parts) {
    task_.pieces.clear();
    task_.pieces.reserve(parts.size());
    for (const Rows& rows : parts) {
      Piece& piece = task_.pieces.emplace_back(subjects_[rows.subject]);
      const std::uint32_t first = task_.marks == Marks::none ? rows.begin : first_scanned(rows);
      piece.offset += task_.marks == Marks::starts ? piece.length - rows.end : first;
      piece.length = rows.end - first;
      piece.warms_up = first > 0;
    }
  }

  const DeviceContext& context_;
  std::span<const Piece> subjects_;
  ScanTask task_;
};

Probes reversed(const Probes& probes) {
  Probes result;
  for (std::uint32_t k = 0; k < probes.size(); ++k) result.add(std::vector(probes[k].rbegin(), probes[k].rend()));
  return result;
}

class Locator {
 public:
  Locator(const DeviceContext& context, const ScanTask& task)
      : context_(context),
        task_(task),
        reversed_(reversed(task.probes)),
        backwards_(context.gpu, context.launcher, task.scoring, reversed_, context.residues),
        ends_(context, task, Marks::ends),
        starts_(backwards_, task, Marks::starts) {
    for (std::uint32_t k = 0; k < task.probes.size(); ++k)
      spans_.push_back(
          widest_span(task.scoring.gaps(), task.probes.length(k), task.scoring.score_ceiling(task.probes[k])));
  }

  ScanResult run() && {
    const KernelChoice first = choose_kernels(task_, task_.filter, context_.card);
    std::vector<Candidate> candidates = scan(first);
    if (first.main.kernel.shape().bound()) {
      const KernelChoice exact = choose_kernels(task_, Filter::exact, context_.card);
      result_.rescoring_share = rescoring_share(candidates);
      result_.affordable_share = affordable_share(task_, context_.card, first, exact);
      if (result_.rescoring_share > hopeless_share) candidates = scan(exact);
    }
    // Some probes at a time, as any number of chunks may be marked.
    constexpr std::size_t most_chunks = 1 << 20;
    std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) { return candidate.pair.probe; });
    std::vector<Rows> chunks;
    for (const auto& [pair, reach] : candidates) {
      if (chunks.size() > most_chunks && chunks.back().probe != pair.probe) add_windows(std::exchange(chunks, {}));
      add_marked({pair.probe, parts_[pair.piece].subject, parts_[pair.piece].begin, parts_[pair.piece].end}, pair.score,
                 chunks);
    }
    add_windows(chunks);
    return std::move(result_);
  }

 private:
  std::vector<Candidate> scan(const KernelChoice& kernels) {
    parts_.clear();
    const std::uint32_t rows = ends_.piece_rows(kernels.main.kernel);
    for (std::uint32_t k = 0; k < task_.pieces.size(); ++k) cut({0, k, 0, task_.pieces[k].length}, rows, parts_);
    std::ranges::stable_sort(parts_, std::greater(), [](const Rows& part) { return part.end - first_scanned(part); });
    return ends_.scan(parts_, kernels);
  }

  double rescoring_share(std::span<const Candidate> candidates) const {
    constexpr double rows_per_mark = 2 * chunk_steps, slowness_of_bundles = 1.5;
    double marked_columns = 0, rows = 0;
    for (const auto& [pair, reach] : candidates)
      marked_columns += std::popcount<std::uint32_t>(pair.score) * static_cast<double>(task_.probes.length(pair.probe));
    for (const Piece& piece : task_.pieces) rows += piece.length;
    return slowness_of_bundles * rows_per_mark * marked_columns / rows /
           static_cast<double>(task_.probes.codes().size());
  }

  Rows flipped(const Rows& rows) const {
    const std::uint32_t length = task_.pieces[rows.subject].length;
    return {rows.probe, rows.subject, length - rows.end, length - rows.begin};
  }

  /// The rows that an alignment may cover if it ends in these.
  Rows reach_of(Rows ends) const {
    ends.begin -= std::min<std::int64_t>(ends.begin, spans_[ends.probe]);
    return ends;
  }

  /// A high score takes long to fade, and so marks chunks that a scan of their own does not.
  std::vector<Rows> starts_for(std::span<const Rows> ends) {
    std::vector<Rows> reaches, parts;
    for (const Rows& rows : ends) reaches.push_back(flipped(reach_of(rows)));
    const std::uint32_t length = starts_.piece_rows(rescoring_kernel(context_.card, task_.scoring));
    for (const Rows& reach : joined(std::move(reaches))) cut(reach, length, parts);
    std::vector<Rows> starts = starts_.marked(starts_.marked(parts));
    for (Rows& rows : starts) rows = flipped(rows);
    return joined(std::move(starts));
  }

  void add_windows(std::span<const Rows> chunks) {
    const std::vector<Rows> ends = joined(ends_.marked(chunks)), starts = starts_for(ends);
    std::vector<Rows> windows;
    for (const Rows& rows : ends) {
      const Rows reach = reach_of(rows);
      const auto start = std::ranges::upper_bound(starts, std::tuple(reach.probe, reach.subject, reach.begin), {},
                                                  [](const Rows& r) { return std::tuple(r.probe, r.subject, r.end); });
      if (start != starts.end() && start->probe == rows.probe && start->subject == rows.subject &&
          start->begin < rows.end)
        windows.push_back({rows.probe, rows.subject, std::max(start->begin, reach.begin), rows.end});
    }
    windows = joined(std::move(windows));
    for (const auto& [pair, reach] : Marker(context_, task_, Marks::none).rescored(windows)) {
      const Rows& window = windows[pair.piece];
      if (pair.score < task_.cutoff(window.probe, task_.pieces[window.subject])) continue;
      result_.pairs.push_back({window.probe, window.subject, pair.score});
      result_.windows.push_back({window.begin, window.end - window.begin});
    }
  }

  const DeviceContext& context_;
  const ScanTask& task_;
  Probes reversed_;
  DeviceContext backwards_;
  Marker ends_, starts_;
  std::vector<std::int64_t> spans_;  // by probe
  std::vector<Rows> parts_;          // of the first scan
  ScanResult result_;
};

}  // namespace

ScanResult locate(const DeviceContext& context, const ScanTask& task) {
  const std::size_t scratch = context.gpu.scratch_left();
  ScanResult result = Locator(context, task).run();
  context.gpu.rewind_scratch(scratch);
  return result;
}

}  // namespace seqshoal::gpu
