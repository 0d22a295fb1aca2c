// How much memory a worker takes of a GPU, and how much work one launch may do.
#pragma once

#include <cstddef>
#include <cstdint>

namespace seqshoal {

/// Tiles in flight on one GPU: while one is read or finished, the others keep it busy.
constexpr int gpu_slots = 3;

struct SlotPlan {
  int count = gpu_slots;
  std::uint64_t staging_bytes = 2 << 20;  // pinned, twice for each
  bool take_turns = false;                // with the threads, many times in a tile
};

struct JobShape {
  std::uint64_t query_residues;
  std::size_t blocks, groups;  // the groups of one worker
  bool takes_turns = false;
};
SlotPlan plan_slots(const JobShape& job, std::uint64_t budget_bytes);

struct MemoryPlan {
  std::uint64_t scratch_bytes = 0;  // of all slots
  std::uint64_t cache_bytes = 0;    // at most; taken as groups arrive
};

/// `cap_bytes` is 0 for none.
std::uint64_t memory_budget(std::uint64_t free_bytes, int sharers, std::uint64_t cap_bytes);
/// Throws if the budget is too small to compute at all.
MemoryPlan plan_memory(std::uint64_t budget_bytes, const SlotPlan& slots = {});
constexpr std::uint64_t least_gpu_memory = 16 << 20;

/// What the first launch of an alignment kernel assumes: a sixtieth of an H100.
constexpr double cells_per_millisecond_of_a_slow_gpu = 2e8;

/// Learns a GPU's speed from launches that may have shared it with others.
class TimeSlice {
 public:
  /// `launches` may run at once. `first_work` is sure to take well under a millisecond.
  TimeSlice(double limit_milliseconds, int launches, double first_work);

  double work() const { return rate_ * target_milliseconds_; }
  void observe(double work, double milliseconds);

 private:
  double limit_milliseconds_, target_milliseconds_, rate_;
};

}  // namespace seqshoal
