// What result files and record files share: the root's attributes, /parameters and /run.
#pragma once

#include "src/base/files.hpp"
#include "src/io/hdf5.hpp"
#include "src/results/search_record.hpp"

namespace seqshoal {

constexpr hdf5::Format results_format{"seqshoal results", 1}, records_format{"seqshoal records", 1};

class RunFileWriter {
 public:
  RunFileWriter(const std::string& path, hdf5::Format format, const RunRecord& run);

  const hdf5::H5File& file() const { return file_; }
  /// Call it as rows are added, to keep the disk busy.
  void note_rows(std::size_t rows);
  /// All tables must be closed by now.
  void finish(const RunReport& report);
  void publish() { output_.publish(); }

 private:
  PendingFile output_;
  hdf5::H5File file_;
  std::size_t recent_rows_ = 0;
};

RunRecord read_run_record(const hdf5::H5File& file);
RunReport read_run_report(const hdf5::H5File& file);

}  // namespace seqshoal
