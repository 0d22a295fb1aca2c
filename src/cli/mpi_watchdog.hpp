// MPI waits for ever for a frozen rank when it starts, connects and ends, and no heartbeats pass at those times.
#pragma once

#include <future>
#include <thread>

#include "src/cli/console.hpp"

namespace seqshoal::cli {

/// While it exists, a process that spends too long before or after its run exits with status 1.
/// The launcher then ends the other ranks.
class MpiWatchdog {
 public:
  MpiWatchdog(double rank_timeout_seconds, Console& console);
  ~MpiWatchdog() { finished_.set_value(); }

 private:
  std::promise<void> finished_;
  std::jthread thread_;
};

}  // namespace seqshoal::cli
