// What the kernel reads that answers questions about profiles, a warp for each.
#pragma once

#include "kernels/striped/task.hpp"

namespace seqshoal::gpu {

struct HmmOutcome : striped::Outcome {
  std::uint32_t first_word;  // of its output
};

/// The outputs are packed in the order in which the tasks end.
struct HmmData {
  const striped::Task* tasks;
  HmmOutcome* outcomes;
  std::uint32_t *outputs, *used_words;
};

/// Tasks with the same question. They have up to so many stripes: if that is over 16, more than half as many.
struct HmmLaunch {
  striped::Question question;
  bool uniform;  // as all their profiles are
  int first_task, tasks;
  std::uint32_t stripes;
};

}  // namespace seqshoal::gpu
