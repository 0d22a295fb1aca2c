// The lanes of striped/bodies-inl.hpp as a warp. A thread block is one warp, with the live row in shared memory.
#include <algorithm>
#include <cmath>

#include "kernels/cuda/cuda_launcher.cuh"

namespace seqshoal::gpu {
namespace {

using namespace striped;

#define SEQSHOAL_LANES __device__ __forceinline__
#define SEQSHOAL_STRIPE

using Floats = float;
using Fetched = float;
SEQSHOAL_LANES float all(float value) { return value; }
SEQSHOAL_LANES float load(const LaneFloats& from) { return from[threadIdx.x]; }
SEQSHOAL_LANES float fetch(const LaneFloats& from) { return load(from); }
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

/// The stripe that comes `later` after the first `done` of a row.
template <int direction>
SEQSHOAL_LANES std::size_t stripe_after(int stripes, int done, int later) {
  return static_cast<std::size_t>(direction > 0 ? done : stripes - 1 - done) + std::ptrdiff_t{direction} * later;
}

namespace short_rows {
template <int direction = 1, class Inputs, class Work>
SEQSHOAL_LANES void along_row(std::size_t stripes, Inputs inputs, Work work) {
#pragma unroll 4
  for (std::size_t done = 0; done < stripes; ++done) {
    const std::size_t s = direction > 0 ? done : stripes - 1 - done;
    work(s, inputs(s));
  }
}
#include "kernels/striped/bodies-inl.hpp"
}  // namespace short_rows

/// Long rows leave room for too few warps to hide the way to memory. Those have the registers to fetch a turn ahead.
namespace long_rows {
template <int direction = 1, class Inputs, class Work>
SEQSHOAL_LANES void along_row(int stripes, Inputs inputs, Work work) {
  constexpr int turn = sizeof(inputs(0)) <= 2 * sizeof(float) ? 12 : 6;
  std::array<decltype(inputs(0)), turn> next;
  const auto fetch_turn = [&](int done) {
#pragma unroll
    for (int k = 0; k < turn; ++k) next[k] = inputs(stripe_after<direction>(stripes, done, k));
  };
  fetch_turn(0);
  int done = 0;
#pragma unroll 1
  for (; done + turn <= stripes; done += turn) {
    const auto now = next;
    fetch_turn(min(done + turn, stripes - turn));
#pragma unroll
    for (int k = 0; k < turn; ++k) work(stripe_after<direction>(stripes, done, k), now[k]);
  }
  // The last turn that was fetched ends with the row, and so overlaps what is done.
#pragma unroll
  for (int k = 1; k < turn; ++k) {
    if (stripes - turn + k >= done) work(stripe_after<direction>(stripes, stripes - turn, k), next[k]);
  }
}
#include "kernels/striped/bodies-inl.hpp"
}  // namespace long_rows

template <Question question, bool is_long, bool uniform>
__global__ __launch_bounds__(lanes, is_long ? 8 : 16) void answer_task(const __grid_constant__ HmmData data,
                                                                       int first_task) {
  extern __shared__ StripeCells live[];
  const int index = first_task + static_cast<int>(blockIdx.x);
  Task task = data.tasks[index];
  // With these the compiler drops the code of other tasks, and loads the room's cells ahead.
  task.question = question;
  task.profile.uniform = uniform;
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

template <bool is_long, bool uniform>
auto kernels_for() {
  return std::array{answer_task<Question::odds, is_long, uniform>, answer_task<Question::regions, is_long, uniform>,
                    answer_task<Question::alignment, is_long, uniform>,
                    answer_task<Question::samples, is_long, uniform>};
}

}  // namespace

void CudaLauncher::load_hmm_kernels() {
  for (const auto& kernels : {kernels_for<true, true>(), kernels_for<true, false>(), kernels_for<false, true>(),
                              kernels_for<false, false>()}) {
    for (const auto kernel : kernels) load(kernel);
  }
}

void CudaLauncher::answer_hmm_tasks(Stream stream, const HmmData& data, const HmmLaunch& launch) const {
  const auto kernels = launch.stripes > most_short_stripes
                           ? (launch.uniform ? kernels_for<true, true>() : kernels_for<true, false>())
                           : (launch.uniform ? kernels_for<false, true>() : kernels_for<false, false>());
  const auto kernel = kernels[static_cast<int>(launch.question)];
  const int bytes = static_cast<int>(launch.stripes * sizeof(StripeCells));
  const std::scoped_lock lock(mutex_);  // attributes belong to the kernel, and so to all threads
  check_launch(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  kernel<<<launch.tasks, lanes, bytes, stream>>>(data, launch.first_task);
  check_launch();
}

}  // namespace seqshoal::gpu
