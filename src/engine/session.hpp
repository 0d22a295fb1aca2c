// The threads of one run on one rank: the caller's for MPI, an agent's, and on rank 0 the leader's.
#pragma once

#include "seqshoal/detail/erased_kernel.hpp"
#include "src/base/stopwatch.hpp"
#include "src/engine/post.hpp"

namespace seqshoal {

/// What the parts of rank 0 that lead the run have in common.
class Leader {
 public:
  Leader(Post& rank_post, const RunOptions& run_options) : post(rank_post), options(run_options) {}

  /// The next letter, or nothing after a tenth of a second. Throws what another thread or rank has reported.
  std::optional<Letter> receive();
  /// Why the run should stop now; empty if it should not.
  std::string reason_to_stop() const;
  void tell(Severity severity, const std::string& text) const {
    if (options.notify) options.notify(severity, text);
  }

  Post& post;
  const RunOptions& options;
  const Stopwatch clock{};

 private:
  bool stop_requested_ = false;
};

/// Every rank calls it, and every rank throws if any fails.
void run_session(const RunOptions& options, const detail::KernelType& kernel, const std::function<void(Leader&)>& lead);

}  // namespace seqshoal
