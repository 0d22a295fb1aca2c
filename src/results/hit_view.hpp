// A hit together with all that outputs show of its sequences, and what follows from that.
#pragma once

#include <optional>

#include "src/results/search_record.hpp"

namespace seqshoal {

/// The same for a running search and for a result file, which is why their texts are equal.
struct HitView {
  const Sequence& query;
  const Hit& hit;
  std::string_view subject_header;
  std::uint32_t subject_length;
  std::string_view subject_segment;  // the aligned residues as the database has them, on the plus strand
};

/// The residues of each sequence that an alignment covers.
struct Spans {
  std::uint64_t query = 0, subject = 0;
};

/// Nothing for a malformed cigar.
std::optional<Spans> spans_of(std::string_view cigar);

std::vector<HitView> view_hits(const Sequence& query, std::span<const Hit> hits, const SubjectLookup& subjects);

/// Subjects lie all over the database, so a loop over hits asks for the start of a later one's `part` ahead of time.
[[gnu::always_inline]] inline void prefetch_ahead(std::span<const HitView> hits, const HitView& current,
                                                  std::string_view HitView::*part) {
  constexpr std::size_t hits_ahead = 4, line_bytes = 64, most_bytes = 256;
  const std::size_t later = &current - hits.data() + hits_ahead;
  if (later >= hits.size()) return;
  const std::string_view bytes = (hits[later].*part).substr(0, most_bytes);
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) __builtin_prefetch(&bytes[at]);
  if (!bytes.empty()) __builtin_prefetch(&bytes.back());
}

/// The two lines of an alignment.
struct AlignedText {
  static constexpr char gap = '-';
  std::string query, subject;
};

AlignedText aligned_text(const HitView& view, const Scoring& scoring);
std::string btop_of(const AlignedText& text);

inline std::uint32_t mismatches(const Alignment& alignment) {
  return alignment.length - alignment.identities - alignment.gaps;
}
inline double percent_of_columns(std::uint32_t count, const Alignment& alignment) {
  return alignment.length == 0 ? 0 : static_cast<double>(count) / alignment.length * 100;
}
inline std::string_view strand_name(const Hit& hit) { return hit.minus_strand ? "minus" : "plus"; }

}  // namespace seqshoal
