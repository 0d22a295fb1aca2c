// A search on rank 0: it makes the engine's job, and turns the kernel's records into hits.
#pragma once

#include "kernels/search/search_kernel.hpp"
#include "seqshoal/run.hpp"
#include "src/search/resolve.hpp"

namespace seqshoal {

class SearchJob {
 public:
  using TakeHits = std::function<void(const Sequence& query, std::span<const Hit> hits)>;

  SearchJob(SearchInput input, const SearchOptions& options, const Notify& notify);

  /// `take` gets every query in order. This object must outlive the job.
  Job job(TakeHits take);

  const SearchInput& input() const { return input_; }
  const Parameters& parameters() const { return parameters_; }
  const Scoring& scoring() const { return settings_.scoring; }
  std::uint64_t hit_count() const { return hit_count_; }
  /// Queries that had more hits than they may keep.
  std::uint64_t queries_cut_off() const { return queries_cut_off_; }

 private:
  void deliver(const BlockResult& block, const TakeHits& take);
  Hit hit_of(const SearchKernel::Record& record) const;

  SearchInput input_;
  SearchOptions options_;
  Parameters parameters_;
  SearchSettings settings_;
  std::uint64_t hit_count_ = 0, queries_cut_off_ = 0;
};

}  // namespace seqshoal
