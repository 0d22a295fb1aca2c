// The search as a group kernel: run() scores, reduce() keeps the best, finish() traces them.
#pragma once

#include "kernels/cutoffs.hpp"
#include "kernels/path.hpp"
#include "kernels/search/filter_choice.hpp"
#include "kernels/search/settings.hpp"

namespace seqshoal {

class SearchKernel {
 public:
  /// Journals store it, so its layout is fixed.
  struct Record {
    std::uint32_t sequence, query;
    std::int32_t score;
    std::uint32_t minus_strand;
    std::uint32_t window_begin, window_length;  // of the subject, around the alignment
  };
  static constexpr bool slices_launches = true;
  /// Among the tuning parameters, it turns the bound off.
  static constexpr const char* no_bound = "no-bound";

  explicit SearchKernel(const Parameters& parameters);

  void run(const Tile& tile, Gpu& gpu, std::vector<Record>& records);
  void run(const Tile& tile, Cpu& cpu, std::vector<Record>& records);
  /// By query, score and sequence. It keeps one hit more than asked for, which shows that a query was cut off.
  void reduce(std::vector<Record>& records) const;
  std::string hint(std::span<const Record> records) const;
  void finish(const Tile& tile, std::span<const Record> records, Gpu& gpu, std::span<std::string> details) const;
  void finish(const Tile& tile, std::span<const Record> records, Cpu& cpu, std::span<std::string> details) const;

  /// What finish() attached. On the minus strand it is the path of the query's reverse complement.
  static Path path_of(const Record& record, std::string_view details);

 private:
  Probes probes_of(const SequenceView& queries) const;
  ScanTask task_for(const Tile& tile);
  void set_cutoffs(const Tile& tile, ScanTask& task);
  void collect(const Tile& tile, const ScanTask& task, const ScanResult& result, std::vector<Record>& records);
  std::vector<PairRequest> requests_for(const Tile& tile, std::span<const Record> records) const;

  SearchSettings settings_;
  std::uint32_t keep_;
  bool use_bound_;
  std::optional<EvalueCutoffs> evalue_cutoffs_;
  FilterChoice filter_;
};

}  // namespace seqshoal
