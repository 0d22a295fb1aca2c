// Format 0: for each query, a list of its hits and then their alignments.
#pragma once

#include "src/results/hit_view.hpp"

namespace seqshoal {

std::string pairwise_preamble(const RunRecord& run);
std::string pairwise_query(const Sequence& query, std::size_t hits);
void append_pairwise_summary(std::string& text, const HitView& view);
void append_pairwise_alignment(std::string& text, const HitView& view, const Scoring& scoring);

}  // namespace seqshoal
