// The search as a group kernel where a pair's best plain score is not the whole answer: with adjusted scores, several
// alignments, frames or filters. The scan finds regions, run() learns what ranks each pair, and trace()
// finds all alignments of the pairs that are left.
#pragma once

#include "src/engine/job/engine_job.hpp"
#include "src/search/hsps/readings.hpp"
#include "src/search/hsps/rounds.hpp"
#include "src/search/ranking.hpp"
#include "src/search/tile_scanner.hpp"

namespace seqshoal {

class HspKernel {
 public:
  using Record = RegionRecord;
  static constexpr bool slices_launches = true;

  explicit HspKernel(const Parameters& parameters);
  HspKernel(const HspKernel&) = delete;

  template <class Processor>
  void run(const Tile& tile, Processor& processor, std::vector<Record>& records) {
    search({tile, processor}, tile, records);
  }
  void search(const SearchBackend& backend, const Tile& tile, std::vector<Record>& records);
  void reduce(std::vector<Record>& records) const { ranking_.reduce(records); }
  std::string hint(std::span<const Record> records) const;
  /// The details of each record. The back end needs no sequences.
  std::vector<std::string> trace(const SearchBackend& backend, const SequenceView& queries,
                                 std::span<const Record> records, const ResiduesOf& residues_of);

 private:
  /// A region with the indices of its sequences in the tile.
  struct Found {
    std::uint32_t query, subject;
    PairRegion region;
    std::vector<Hit> hits{};  // as many as rank the pair
  };

  const QueryReadings& readings_of(const SequenceView& queries, Cpu& cpu);
  std::vector<Found> scan(const SearchBackend& backend, const Tile& tile, std::span<const int> least);
  void collect(const TileScores& scores, const Tile& tile, const SubjectFrames* frames,
               std::vector<Found>& found) const;
  void work_on(const SearchBackend& backend, std::span<PairRegion* const> regions, const RegionWork& work) const;
  Questions judge(Found& found, Cpu* threads) const;
  Questions describe(const PairRegion& region, Cpu* threads, std::string& details) const;
  void record(const Tile& tile, std::span<const Found> pair, std::vector<Record>& records) const;

  SearchSettings settings_;
  Ranking ranking_;
  Selection selection_;
  TileScanner scanner_;
  RegionAligner aligner_;
  bool all_finish_;     // a few genomes: no limit can cut a region, so none needs aligning before that
  bool filters_first_;  // else nothing is cut before rank 0 filters
  std::optional<QueryReadings> readings_;
};

}  // namespace seqshoal
