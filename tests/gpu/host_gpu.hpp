// A Gpu in host memory, and a Launcher that runs the kernels' bodies on it, one lane after the other.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <memory>

#include "kernels/gpu/launcher.hpp"
#include "src/base/thread_pool.hpp"

namespace seqshoal::testing {

std::unique_ptr<gpu::Launcher> host_launcher(const gpu::Card& card);

/// Each allocation is one of the heap, so that a sanitizer sees its bounds.
class HostGpu final : public Gpu {
 public:
  HostGpu(SequenceView sequences, std::size_t scratch_bytes, double max_milliseconds)
      : sequences_(sequences), left_(scratch_bytes), max_milliseconds_(max_milliseconds) {}

  SequenceView sequences() const override { return sequences_; }
  SequenceView queries() const override { return {}; }
  Stream stream() const override { return nullptr; }
  Stream background_stream() const override { return nullptr; }
  void synchronize() override {}
  Cpu& cpu() override { return pool_; }
  std::size_t shared_memory_bytes() const override { return 64 << 10; }  // that of sm_75
  std::size_t scratch_left() const override { return left_; }
  void rewind_scratch(std::size_t left) override;
  double max_launch_milliseconds() const override { return max_milliseconds_; }
  double work_per_launch() const override { return max_milliseconds_ * 1e6; }
  void timed_launch(Stream /*on*/, double /*work*/, const std::function<void()>& launch) override { launch(); }

 private:
  void* allocate_bytes(std::size_t bytes) override;
  void copy_to_device(void* to, const void* from, std::size_t bytes) override { copy_to_host(to, from, bytes); }
  void copy_to_host(void* to, const void* from, std::size_t bytes) override {
    std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
  }

  SequenceView sequences_;
  std::size_t left_;
  double max_milliseconds_;
  std::vector<std::vector<char, boost::alignment::aligned_allocator<char, 256>>> allocations_;
  ThreadPool pool_{1};
};

}  // namespace seqshoal::testing
