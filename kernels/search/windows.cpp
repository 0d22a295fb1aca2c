#include "kernels/search/windows.hpp"

namespace seqshoal {

std::vector<Piece> cut_pieces(const Scoring& scoring, const Probes& probes, const SequenceView& subjects) {
  // Besides the query's length, an alignment spans only as many residues as its score can pay gaps for.
  std::int64_t overlap = 0;
  for (std::uint32_t probe = 0; probe < probes.size(); ++probe) {
    overlap = std::max(overlap, probes.length(probe) + scoring.score_ceiling(probes[probe]) / scoring.gaps().extend);
  }
  const std::int64_t window = scoring.gaps().local() ? std::max<std::int64_t>(4096, 12 * overlap) : INT64_MAX;

  std::vector<Piece> pieces;
  pieces.reserve(subjects.count);
  for (std::uint32_t sequence = subjects.count; sequence-- > 0;) {
    const std::int64_t length = subjects.length(sequence);
    for (std::int64_t begin = 0, size = 0; begin + size < length; size = pieces.back().length) {
      begin += size == 0 ? 0 : size - overlap;
      pieces.push_back(
          {subjects.offsets[sequence] + begin, static_cast<std::uint32_t>(std::min(window, length - begin)), sequence});
    }
  }
  const auto longer = [](const Piece& a, const Piece& b) { return a.length > b.length; };
  if (pieces.size() > subjects.count) std::stable_sort(pieces.begin(), pieces.end(), longer);
  return pieces;
}

}  // namespace seqshoal
