// Keeps small what the CPU must fill again of a long sequence. The hits do not depend on any of it.
#pragma once

#include "src/search/tile_scanner.hpp"

namespace seqshoal {

struct PlannedScan {
  std::vector<QueryPart> parts;
  std::optional<LongSide> located{};

  bool operator==(const PlannedScan&) const = default;
};

/// Shares the tile's parts among scans. Where `locates`, a GPU does so in what is much longer than the other side.
std::vector<PlannedScan> plan_scans(const Tile& tile, std::vector<QueryPart> parts, bool locates);

/// For long queries that are too few to locate in. Cuts each large pair of a local scan into the smallest windows that
/// keep its alignments whole, and scores those.
TileScores narrowed(const SearchBackend& backend, const Scoring& scoring, const SequenceView& queries,
                    TileScores scores);

}  // namespace seqshoal
