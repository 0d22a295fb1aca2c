// What outputs say about a search, and the way in which hits reach them.
#pragma once

#include <span>

#include "kernels/scoring.hpp"
#include "seqshoal/kernel.hpp"
#include "seqshoal/report.hpp"
#include "seqshoal/search.hpp"

namespace seqshoal {

struct InputRecord {
  std::string path{};
  std::uint64_t fingerprint = 0, sequences = 0, residues = 0;
};

struct RunRecord {
  std::string program_version{}, command_line{};
  InputRecord queries{}, database{};
  Parameters parameters{};  // for people: the settings by their option names
};

struct SearchRecord {
  RunRecord run;
  Scoring scoring;
  bool alignments = true;
};

struct Subject {
  std::string_view header, residues;
};
using SubjectLookup = std::function<Subject(std::uint32_t number)>;

/// One output. It appears whole or not at all.
class HitSink {
 public:
  virtual ~HitSink() = default;
  /// Every query comes once, in input order, also without hits. Its residues are not masked.
  virtual void add(const Sequence& query, std::span<const Hit> hits) = 0;
  /// Completes the file and syncs it, under its temporary name.
  virtual void finish(const RunReport& report) = 0;
  virtual void publish() = 0;
};

}  // namespace seqshoal
