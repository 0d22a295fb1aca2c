// A rank's side of a run: it tells the leader what it has, starts what it is assigned, and feeds its workers.
#pragma once

#include "seqshoal/detail/erased_kernel.hpp"
#include "src/engine/post.hpp"

namespace seqshoal {

/// Returns the leader's last word, once the workers have ended.
Outcome serve_as_agent(Post& post, const RunOptions& options, const detail::KernelType& kernel);

}  // namespace seqshoal
