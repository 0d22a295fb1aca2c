// Cuts the database into groups and the queries into blocks.
#pragma once

#include "src/plan/length_histogram.hpp"

namespace seqshoal {

struct Range {
  std::uint32_t first = 0, count = 0;

  std::uint32_t end() const { return first + count; }
  bool operator==(const Range&) const = default;
};

/// Only a single longer sequence makes a group larger.
constexpr std::uint64_t max_group_residues = 32 << 20;
constexpr std::uint32_t max_group_sequences = 1 << 18;

/// Only a single longer query makes a block larger.
struct BlockLimits {
  std::uint32_t residues = 1 << 16, queries = 2048;
};

std::uint64_t residues_in(const LengthHistogram& lengths, Range places);

/// Places in length order, the longest sequences first, and enough groups for every worker to own some.
std::vector<Range> cut_groups(const LengthHistogram& lengths, std::size_t workers);

/// The number of queries in each block. No queries make one empty block.
std::vector<std::uint32_t> cut_blocks(const std::vector<std::uint32_t>& query_lengths, std::uint64_t records_per_query,
                                      std::uint32_t longest_subject, BlockLimits limits = {});

/// Removes `done` from ranges that do not overlap.
void subtract(std::vector<Range>& ranges, Range done);

}  // namespace seqshoal
