// BLAST's options that we spell differently, or lack.
#pragma once

#include <algorithm>
#include <map>
#include <string>

namespace seqshoal::cli {

inline std::string our_name_for(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return name == "num-threads" ? "threads" : name;
}

/// Empty if there is nothing better to say than the nearest name.
inline std::string advice_for_blast_option(const std::string& name) {
  constexpr const char* exact =
      "every pair is aligned exactly, so leave it out; --evalue and --min-score set the thresholds";
  constexpr const char* filter = "the nearest is --min-score, or filter the table by its columns (--outfmt)";
  const std::map<std::string, const char*> advice = {
      {"subject", "--db takes a sequence file too"},
      {"seg", "use --mask low-complexity"},
      {"dust", "use --mask low-complexity"},
      {"soft-masking", "the nearest is --mask, whose masks are hard"},
      {"lcase-masking", "use --mask lowercase"},
      {"num-alignments", "use --max-target-seqs"},
      {"num-descriptions", "use --max-target-seqs"},
      {"max-hsps", "there is one alignment per pair, so leave it out; --max-target-seqs limits the pairs"},
      {"comp-based-stats",
       "scores are always as with -comp_based_stats 0; against biased composition use --mask low-complexity"},
      {"task", "the nearest are --alphabet, --matrix, --reward and --penalty"},
      {"ungapped", "the nearest is --gapopen 1000"},
      {"perc-identity", filter},
      {"qcov-hsp-perc", filter},
      {"culling-limit", filter},
      {"word-size", exact},
      {"threshold", exact},
      {"window-size", exact},
      {"use-sw-tback", exact},
      {"xdrop-ungap", exact},
      {"xdrop-gap", exact},
      {"xdrop-gap-final", exact}};
  return advice.contains(name) ? advice.at(name) : "";
}

}  // namespace seqshoal::cli
