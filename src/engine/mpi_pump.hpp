// Carries a rank's letters over MPI, between rank 0 and each other rank, and notices a rank that falls silent.
// It polls and sleeps, because a blocking receive burns a core.
#pragma once

#include <algorithm>
#include <memory>

#include "src/engine/post.hpp"

namespace seqshoal {

class MpiPump {
 public:
  enum class Stage : std::uint8_t { not_started, running, ended };
  /// Of this process's latest run(). Any thread may ask.
  static Stage stage();
  /// Rank 0 gives up first, then the others one by one, so that one message is printed.
  static int extra_patience_seconds(int rank) { return std::min(rank, 8); }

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
