// Writes a result file.
#pragma once

#include "src/results/hit_view.hpp"
#include "src/results/run_file.hpp"
#include "src/results/table_writer.hpp"

namespace seqshoal {

class ResultWriter {
 public:
  ResultWriter(const std::string& path, SearchRecord record);

  void add(const Sequence& query, std::span<const HitView> hits);
  void finish(const RunReport& report);
  void publish() { output_.publish(); }

 private:
  /// True once for each subject.
  bool is_new(std::uint32_t subject);

  SearchRecord record_;
  RunFileWriter output_;
  TableWriter queries_, hits_, subjects_;
  std::optional<TableWriter> alignments_;
  std::vector<bool> stored_subjects_;
};

}  // namespace seqshoal
