// Where and how a run computes. Nothing here changes its results.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "seqshoal/sequences.hpp"

namespace seqshoal {

enum class Backend : std::uint8_t { automatic, gpu, cpu };

/// Work is counted in cells: query residues times database residues, or database residues in a run without queries.
struct Progress {
  double total_cells = 0;
  double done_cells = 0;
  double resumed_cells = 0;  ///< the part of done_cells that an earlier run did
  double seconds = 0;        ///< since the first tile was dealt
};

/// Every rank passes the same options. The callbacks are called on rank 0 only, from a thread of the library.
struct RunOptions {
  /// MPI_Comm_c2f() of a communicator whose ranks all make the call. Without one, this process runs alone and drives
  /// all of its GPUs. MPI is called only from the calling thread.
  std::optional<int> communicator{};
  Backend backend = Backend::automatic;
  int threads = 0;                                  ///< per rank; 0 is the rank's share of the CPUs
  std::string gpus{};                               ///< indices or UUIDs with commas, "free" or "free:N"; empty is all
  std::uint64_t gpu_memory_bytes = 0;               ///< per rank and GPU; 0 is the rank's share
  std::optional<double> max_kernel_milliseconds{};  ///< 0 is no limit; the default is 250 under a watchdog
  bool require_mps = false;
  double time_limit_seconds = 0;            ///< throws Stopped in time; 0 is no limit
  double rank_timeout_seconds = 30;         ///< a rank that is silent for so long ends the run
  const std::atomic<bool>* stop = nullptr;  ///< throws Stopped soon after it is set on any rank
  Notify notify{};
  std::function<void(const Progress&)> progress{};
};

}  // namespace seqshoal
