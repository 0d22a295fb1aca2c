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

/// Tasks with the same question, and up to so many stripes.
struct HmmLaunch {
  striped::Question question;
  int first_task, tasks;
  std::uint32_t stripes;
};

}  // namespace seqshoal::gpu
