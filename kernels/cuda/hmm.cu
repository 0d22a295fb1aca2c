// The lanes of striped/bodies-inl.hpp as a warp. A thread block is one warp, with the live row in shared memory.
#include <algorithm>
#include <cmath>

#include "kernels/cuda/cuda_launcher.cuh"

namespace seqshoal::gpu {
namespace {

using namespace striped;

#define SEQSHOAL_LANES __device__ __forceinline__

using Floats = float;
SEQSHOAL_LANES float all(float value) { return value; }
SEQSHOAL_LANES float load(const LaneFloats& from) { return from[threadIdx.x]; }
SEQSHOAL_LANES float weight(const LaneFloats& from) { return __ldg(&from[threadIdx.x]); }
SEQSHOAL_LANES void store(LaneFloats& to, float value) { to[threadIdx.x] = value; }
SEQSHOAL_LANES float larger(float a, float b) { return fmaxf(a, b); }
SEQSHOAL_LANES float smaller(float a, float b) { return fminf(a, b); }
SEQSHOAL_LANES float last_lane(float value) { return __shfl_sync(~0U, value, lanes - 1); }
SEQSHOAL_LANES float sum_of(float value) {
#pragma unroll
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}
template <int distance>
SEQSHOAL_LANES float moved(float value, float absent) {
  const int source = static_cast<int>(threadIdx.x) - distance;
  const float found = __shfl_sync(~0U, value, source);
  return source >= 0 && source < lanes ? found : absent;
}

constexpr std::uint32_t threads = lanes;
SEQSHOAL_LANES std::uint32_t this_thread() { return threadIdx.x; }
SEQSHOAL_LANES void meet() { __syncwarp(); }
SEQSHOAL_LANES std::uint32_t add_to(std::uint32_t* sum, std::uint32_t more) { return atomicAdd(sum, more); }
SEQSHOAL_LANES void check_interruption() {}

// A warp waits for memory once in each turn of a loop along the row. Long rows leave room for only a few warps, which
// then have the registers for longer turns.
constexpr std::uint32_t most_short_stripes = 32;

namespace short_rows {
#define SEQSHOAL_STRIPES _Pragma("unroll 4")
#include "kernels/striped/bodies-inl.hpp"
#undef SEQSHOAL_STRIPES
}  // namespace short_rows

namespace long_rows {
#define SEQSHOAL_STRIPES _Pragma("unroll 8")
#include "kernels/striped/bodies-inl.hpp"
}  // namespace long_rows

template <Question question, bool is_long>
__global__ __launch_bounds__(lanes, is_long ? 8 : 16) void answer_task(const __grid_constant__ HmmData data,
                                                                       int first_task) {
  extern __shared__ StripeCells live[];
  const int index = first_task + static_cast<int>(blockIdx.x);
  Task task = data.tasks[index];
  // With these two the compiler drops the other questions' code, and loads the room's cells ahead.
  task.question = question;
  __builtin_assume(__isGlobal(task.room));
  const Outcome outcome = is_long ? long_rows::carry_out(task, live) : short_rows::carry_out(task, live);
  std::uint32_t words = 0, first = 0;
  if (threadIdx.x == 0) {
    words = task.used_bytes(outcome) / sizeof(std::uint32_t);
    if (words > 0) first = atomicAdd(data.used_words, words);
    data.outcomes[index] = {outcome, first};
  }
  meet();
  words = __shfl_sync(~0U, words, 0);
  first = __shfl_sync(~0U, first, 0);
  const auto* output = reinterpret_cast<const std::uint32_t*>(task.room + task.output_offset());
  for (std::uint32_t k = threadIdx.x; k < words; k += lanes) data.outputs[first + k] = __ldcg(output + k);
}

template <bool is_long>
auto kernel_for(Question question) {
  return std::array{answer_task<Question::odds, is_long>, answer_task<Question::regions, is_long>,
                    answer_task<Question::alignment, is_long>,
                    answer_task<Question::samples, is_long>}[static_cast<int>(question)];
}

}  // namespace

void CudaLauncher::answer_hmm_tasks(Stream stream, const HmmData& data, const HmmLaunch& launch) const {
  const auto kernel =
      launch.stripes > most_short_stripes ? kernel_for<true>(launch.question) : kernel_for<false>(launch.question);
  const int bytes = static_cast<int>(launch.stripes * sizeof(StripeCells));
  const std::scoped_lock lock(mutex_);  // attributes belong to the kernel, and so to all threads
  check_launch(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  kernel<<<launch.tasks, lanes, bytes, stream>>>(data, launch.first_task);
  check_launch();
}

}  // namespace seqshoal::gpu
