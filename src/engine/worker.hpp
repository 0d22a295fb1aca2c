// One GPU of a rank, or its CPU threads. Each of its slots is a thread with a kernel object, which takes task after
// task.
#pragma once

#include <thread>

#include "seqshoal/detail/erased_kernel.hpp"
#include "src/engine/group_source.hpp"

namespace seqshoal {

/// While one tile's last sequences are computed, the next keeps the other threads busy.
constexpr int cpu_slots = 2;

struct WorkerContext {
  Post& post;
  const detail::KernelType& kernel;
  Parameters parameters;
  bool equal_lengths;
  GroupSource& source;
  Cpu& cpu;
};

class Worker {
 public:
  /// `device` is null for the CPU.
  Worker(WorkerContext context, Device* device, const DeviceSettings& settings);
  /// Waits for the tasks that have begun.
  ~Worker() { tasks_.close(); }

  void give(Task task) { tasks_.push(std::move(task)); }

 private:
  /// Delegating to it makes the destructor run if only some slots start.
  explicit Worker(WorkerContext context) : context_(std::move(context)) {}

  WorkerContext context_;
  Channel<Task> tasks_;
  std::vector<std::jthread> slots_;
};

}  // namespace seqshoal
