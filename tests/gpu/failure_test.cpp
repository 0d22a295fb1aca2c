#include <gtest/gtest.h>

#include "kernels/gpu/launcher.hpp"
#include "seqshoal/run.hpp"
#include "src/device/device.hpp"

namespace seqshoal {
namespace {

struct FaultyKernel {
  struct Record {
    std::uint32_t sequence;
  };
  static void run(const Tile& /*tile*/, Gpu& gpu, std::vector<Record>& /*records*/) {
    gpu::PairData without_tasks;
    without_tasks.task_count = 1;
    gpu::cuda_launcher().conclude_pairs(gpu.stream(), without_tasks);
  }
};

[[noreturn]] void run_faulty_kernel() {
  try {
    run<FaultyKernel>({}, [] { return Job{Database(std::vector<Sequence>{{"s", "MKV"}})}; });
  } catch (const std::runtime_error& error) {
    std::fputs(error.what(), stderr);
    std::exit(1);
  }
  std::exit(0);
}

// The fault lasts as long as its process, so it gets one of its own.
TEST(GpuFaultDeathTest, EndsTheRunAndNamesRankHostAndCause) {
  RankView rank;
  find_gpus(rank);
  if (rank.gpus.empty()) GTEST_SKIP() << rank.problem;
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(run_faulty_kernel(), ::testing::ExitedWithCode(1), "rank 0 on .*: CUDA: an illegal memory access");
}

}  // namespace
}  // namespace seqshoal
