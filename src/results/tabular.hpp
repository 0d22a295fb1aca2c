// Formats 6 and 7.
#pragma once

#include "src/results/hit_view.hpp"
#include "src/results/text_format.hpp"

namespace seqshoal {

void append_table_row(std::string& text, const HitView& view, const TextFormat& format, const Scoring& scoring);
/// Format 7 has these before the rows of each query, and at its end.
std::string query_comments(const Sequence& query, std::size_t hits, const TextFormat& format,
                           const SearchRecord& record);
std::string closing_comment(std::uint64_t queries);

}  // namespace seqshoal
