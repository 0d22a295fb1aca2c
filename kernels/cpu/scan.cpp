// Divides a scan among the threads, and chooses between the lanes and single pairs.
#include "kernels/cpu/pairs.hpp"
#include "kernels/cpu/vector_kernels.hpp"

namespace seqshoal::cpu {
namespace {

/// Probes share the work of looking up a strip's scores, as long as their edges stay in the second-level cache.
constexpr std::size_t group_columns = 2048;
/// The lanes keep up to 128 bytes per column.
constexpr std::uint32_t longest_probe_in_lanes = 1 << 17;
/// From this length of both sequences, a pair has enough blocks to share among threads.
constexpr std::uint32_t shared_pair_length = 1 << 14;
constexpr std::size_t pairs_that_fill_the_threads = 256;

/// Cycles for each row, roughly as on an AMD Zen 5. They only choose between ways to the same result.
struct RowCosts {
  double columns = 0;
  int block_lanes = 1;

  double bound() const { return 10 + 1.7 * columns; }
  double exact() const { return 10 + 2.5 * columns; }
  double pair() const { return 50 + 4 * columns / block_lanes; }
};

struct Range {
  std::uint32_t first = 0, end = 0;
  std::uint32_t size() const { return end - first; }
};

/// What one thread makes of some probes and a batch of pieces.
struct Findings {
  std::vector<PairScore> scored{}, unscored{};
  double rescoring_cycles = 0;
};

class Scan {
 public:
  explicit Scan(const ScanTask& task)
      : task_(task), bounded_(task.filter != Filter::exact && task.scoring.gaps().local()) {
    for (const Piece& piece : task.pieces) subjects_.push_back(task.subject(piece));
    for (std::uint32_t probe = 0; probe < task.probes.size(); ++probe) {
      probes_.push_back(task.probes[probe]);
      longest_in_lanes_.push_back(longest_in_lanes(probes_.back()));
    }
    group_probes();
    batch_pieces();
  }

  ScanResult run(Cpu& cpu) const {
    std::vector<Findings> findings(batches_.size() * groups_.size());
    cpu.for_each(findings.size(), [&](std::size_t item) {
      findings[item] = scan_batch(groups_[item % groups_.size()], batches_[item / groups_.size()]);
    });
    ScanResult result;
    std::vector<PairScore> unscored;
    for (const std::uint32_t piece : loners_) {
      for (std::uint32_t probe = 0; probe < probes_.size(); ++probe) unscored.push_back({probe, piece});
    }
    for (const Findings& found : findings) {
      result.pairs.insert(result.pairs.end(), found.scored.begin(), found.scored.end());
      unscored.insert(unscored.end(), found.unscored.begin(), found.unscored.end());
      if (bounded_) result.rescoring_share += found.rescoring_cycles / exact_cycles_;
    }
    score_pairs(unscored, cpu);
    std::copy_if(unscored.begin(), unscored.end(), std::back_inserter(result.pairs),
                 [&](const PairScore& pair) { return passes(pair); });
    return result;
  }

 private:
  RowCosts costs(double columns) const { return {columns, kernels_.block_lanes}; }
  bool passes(const PairScore& pair) const { return pair.score >= task_.cutoff(pair.probe, task_.pieces[pair.piece]); }

  std::int64_t longest_in_lanes(Codes probe) const {
    if (probe.size() > longest_probe_in_lanes) return 0;
    return task_.scoring.gaps().local() ? saturated : longest_subject_in_16_bits(task_.scoring, probe);
  }

  void group_probes() {
    std::size_t columns = group_columns;
    for (std::uint32_t probe = 0; probe < probes_.size(); ++probe) {
      columns += probes_[probe].size();
      if (columns > group_columns) {
        groups_.push_back({probe, probe});
        columns = probes_[probe].size();
      }
      ++groups_.back().end;
    }
  }

  /// A batch takes as long as its longest piece, so those that stand out are cheaper one by one.
  void batch_pieces() {
    if (probes_.empty()) return;
    const RowCosts row = costs(static_cast<double>(task_.probes.codes().size()) / task_.probes.size());
    const std::uint32_t count = subjects_.size(), lanes = bounded_ ? kernels_.bound_lanes : kernels_.exact_lanes;
    const auto batch_cycles = [&](std::uint32_t first) {
      return first < count ? subjects_[first].size() * (bounded_ ? row.bound() : row.exact()) : 0;
    };
    for (std::uint32_t next = 0; next < count;) {
      std::uint32_t first = next;
      double alone = 0, least = batch_cycles(next);
      for (std::uint32_t piece = next; piece < std::min(count, next + lanes - 1); ++piece) {
        alone += subjects_[piece].size() * row.pair();
        if (alone + batch_cycles(piece + 1) < least) {
          least = alone + batch_cycles(piece + 1);
          first = piece + 1;
        }
      }
      for (; next < first; ++next) loners_.push_back(next);
      next = std::min(count, first + lanes);
      if (first < next) batches_.push_back({first, next});
      for (std::uint32_t piece = first; piece < next; piece += kernels_.exact_lanes) {
        exact_cycles_ += subjects_[piece].size() * row.exact() * task_.probes.size();
      }
    }
  }

  std::span<const std::string_view> subjects(Range pieces) const { return {&subjects_[pieces.first], pieces.size()}; }

  Findings scan_batch(Range group, Range batch) const {
    // Without a bound, every pair may pass.
    std::vector<int> bounds(std::size_t{group.size()} * batch.size(), saturated);
    if (bounded_ && longest_in_lanes_[group.first] > 0) {
      bounds = kernels_.bound_scores({task_.scoring, {&probes_[group.first], group.size()}, subjects(batch)});
    }
    Findings found;
    for (Range part{batch.first, 0}; part.first < batch.end; part.first = part.end) {
      part.end = std::min(batch.end, part.first + kernels_.exact_lanes);
      std::vector<std::uint32_t> in_lanes;
      for (std::uint32_t probe = group.first; probe < group.end; ++probe) {
        const int* row = &bounds[(probe - group.first) * batch.size() + part.first - batch.first];
        if (!leave_as_pairs(probe, part, row, found)) in_lanes.push_back(probe);
      }
      if (!in_lanes.empty()) score_in_lanes(in_lanes, part, found);
    }
    return found;
  }

  /// Notes the pairs whose bound passes, unless the lanes can score them all for less.
  bool leave_as_pairs(std::uint32_t probe, Range pieces, const int* bounds, Findings& found) const {
    const RowCosts row = costs(static_cast<double>(probes_[probe].size()));
    const std::size_t before = found.unscored.size();
    double alone = 0;
    for (std::uint32_t piece = pieces.first; piece < pieces.end; ++piece) {
      if (!passes({probe, piece, bounds[piece - pieces.first]})) continue;
      found.unscored.push_back({probe, piece});
      alone += subjects_[piece].size() * row.pair();
    }
    const std::int64_t longest = std::ssize(subjects_[pieces.first]);
    const bool as_pairs = longest > longest_in_lanes_[probe] || alone < longest * row.exact();
    if (!as_pairs) found.unscored.resize(before);
    found.rescoring_cycles += as_pairs ? alone : longest * row.exact();
    return as_pairs;
  }

  void score_in_lanes(const std::vector<std::uint32_t>& probes, Range pieces, Findings& found) const {
    std::vector<Codes> codes;
    for (const std::uint32_t probe : probes) codes.push_back(probes_[probe]);
    const std::vector<int> scores = kernels_.exact_scores({task_.scoring, codes, subjects(pieces)});
    auto score = scores.begin();
    for (const std::uint32_t probe : probes) {
      for (std::uint32_t piece = pieces.first; piece < pieces.end; ++piece) {
        const PairScore pair{probe, piece, *score++};
        if (passes(pair)) (pair.score == saturated ? found.unscored : found.scored).push_back(pair);
      }
    }
  }

  void score_pairs(std::vector<PairScore>& pairs, Cpu& cpu) const {
    const auto cells = [&](const PairScore& pair) { return probes_[pair.probe].size() * subjects_[pair.piece].size(); };
    std::sort(pairs.begin(), pairs.end(), [&](const PairScore& a, const PairScore& b) { return cells(a) > cells(b); });
    auto shared_end = std::stable_partition(pairs.begin(), pairs.end(), [&](const PairScore& pair) {
      return std::min(probes_[pair.probe].size(), subjects_[pair.piece].size()) >= shared_pair_length;
    });
    if (static_cast<std::size_t>(shared_end - pairs.begin()) >= pairs_that_fill_the_threads) shared_end = pairs.begin();
    for (PairScore& pair : std::span(pairs.begin(), shared_end)) {
      pair.score = score_on_threads(task_.scoring, probes_[pair.probe], subjects_[pair.piece], cpu);
    }
    const std::span rest(shared_end, pairs.end());
    cpu.for_each(rest.size(), [&](std::size_t k) {
      rest[k].score = score(task_.scoring, probes_[rest[k].probe], subjects_[rest[k].piece]);
    });
  }

  const VectorKernels& kernels_ = vector_kernels();
  const ScanTask& task_;
  bool bounded_;
  std::vector<Codes> probes_;
  std::vector<std::string_view> subjects_;
  std::vector<std::int64_t> longest_in_lanes_;  // the longest subject that the lanes take, by probe
  std::vector<Range> groups_, batches_;
  std::vector<std::uint32_t> loners_;  // pieces in no batch
  double exact_cycles_ = 0;            // of the batches without a bound
};

}  // namespace

ScanResult scan(const ScanTask& task, Cpu& cpu) { return Scan(task).run(cpu); }

std::string vector_unit() { return vector_kernels().name; }

}  // namespace seqshoal::cpu
