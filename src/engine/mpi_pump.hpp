// Carries a rank's letters over MPI, between rank 0 and each other rank, and notices a rank that falls silent.
// It polls and sleeps, because a blocking receive burns a core.
#pragma once

#include <memory>

#include "src/engine/post.hpp"

namespace seqshoal {

class MpiPump {
 public:
  /// All ranks of the communicator call it. Fills in the post's rank, ranks and node.
  MpiPump(int communicator, Post& post);
  ~MpiPump();

  /// Returns when this rank and its peers have said everything. A silent peer ends the run; it is then named here.
  std::string run(double timeout_seconds);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace seqshoal
