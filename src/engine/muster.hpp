// The leader's first step: it learns what every rank has, and binds each to its GPUs or to the CPU.
#pragma once

#include "src/engine/session.hpp"

namespace seqshoal {

struct Crew {
  std::vector<RankView> views{};
  Binding binding{};
  std::vector<Ready> opened{};  // by rank, and in the order of its bound GPUs

  /// The least that any rank saw, which was after the last of them made its context.
  std::uint64_t free_bytes(int node, const std::string& uuid) const;
};

Crew muster(Leader& leader);

}  // namespace seqshoal
