// Each sequence's log-likelihood under a hidden Markov model. Without a CUDA compiler it builds for the CPU alone.
#include <algorithm>
#include <seqshoal/program.hpp>

#include "forward.hpp"

namespace {

using namespace seqshoal;

struct Likelihood {
  std::uint32_t sequence;
  double log_likelihood;
};

template <int states>
void score(const Model& model, SequenceView sequences, Cpu& cpu, std::vector<Likelihood>& out) {
  const Chain<states> chain(model);
  const Emissions<states> emissions(model);
  constexpr std::size_t batch = 32;
  out.resize(sequences.count);
  cpu.for_each((out.size() + batch - 1) / batch, [&](std::size_t number) {
    for (std::size_t index = number * batch; index < std::min(out.size(), (number + 1) * batch); ++index) {
      Forward<states> forward(chain, emissions.table);
      for (const char letter : sequences[index]) forward.add(letter);
      out[index] = {sequences.numbers[index], forward.log_likelihood()};
    }
  });
}

#ifdef __CUDACC__
constexpr unsigned threads = 128;

// A thread per sequence: a tile is sorted by length, so the threads of a warp end together. All of them read the same
// transition at once, which suits the constant memory of an argument; emissions differ, and go to shared memory.
template <int states>
__global__ void __launch_bounds__(threads)
    score_sequences(SequenceView sequences, const __grid_constant__ Chain<states> chain,
                    const Emissions<states>* emissions, Likelihood* out) {
  constexpr unsigned entries = Emissions<states>::rows * Emissions<states>::stride;
  __shared__ double table[entries];
  for (unsigned entry = threadIdx.x; entry < entries; entry += threads) table[entry] = emissions->table[entry];
  __syncthreads();
  const unsigned thread = blockIdx.x * threads + threadIdx.x;
  if (thread >= sequences.count) return;
  const unsigned index = sequences.count - 1 - thread;  // the longest start first

  Forward<states> forward(chain, table);
  const char *next = sequences.data(index), *end = next + sequences.length(index);
  // Each thread reads a cache line of its own, so it takes eight letters at a time.
  while (next < end && reinterpret_cast<std::uintptr_t>(next) % 8 != 0) forward.add(*next++);
  for (; end - next >= 8; next += 8) {
    const std::uint64_t letters = *reinterpret_cast<const std::uint64_t*>(next);
#pragma unroll 2
    for (int shift = 0; shift < 64; shift += 8) forward.add(static_cast<char>(letters >> shift));
  }
  while (next < end) forward.add(*next++);
  out[index] = {sequences.numbers[index], forward.log_likelihood()};
}

template <int states>
void score(const Model& model, SequenceView sequences, Gpu& gpu, std::vector<Likelihood>& out) {
  const Emissions<states> emissions(model);
  const auto* uploaded = gpu.upload(&emissions, 1);
  auto* likelihoods = gpu.allocate<Likelihood>(sequences.count);
  score_sequences<<<(sequences.count + threads - 1) / threads, threads, 0, gpu.stream()>>>(
      gpu.sequences(), Chain<states>(model), uploaded, likelihoods);
  out = gpu.download(likelihoods, sequences.count);
}
#endif

class HmmForward {
 public:
  using Record = Likelihood;

  explicit HmmForward(const Parameters& parameters) : model_(parse_model(parameters.at("model"))) {}

  void run(const Tile& tile, Cpu& cpu, std::vector<Record>& out) const { dispatch(tile.sequences, cpu, out); }
#ifdef __CUDACC__
  void run(const Tile& tile, Gpu& gpu, std::vector<Record>& out) const { dispatch(tile.sequences, gpu, out); }
#endif

 private:
  template <int states = 2, class Processor>
  void dispatch(SequenceView sequences, Processor& processor, std::vector<Record>& out) const {
    if constexpr (states < max_states) {
      if (model_.start.size() > states) return dispatch<2 * states>(sequences, processor, out);
    }
    score<states>(model_, sequences, processor, out);
  }

  Model model_;
};

}  // namespace

int main(int argc, char** argv) {
  Program program{"hmm_forward", "Gives the natural logarithm of each sequence's likelihood under a model."};
  program.columns = {{"log_likelihood", &Likelihood::log_likelihood}};
  program.options = {{.name = "model", .help = "a hidden Markov model", .is_file = true}};
  return run_program<HmmForward>(argc, argv, program);
}
