// Finds the window of least Shannon entropy in each sequence. Without a CUDA compiler it builds for the CPU alone.
#include <cmath>
#include <cstdlib>
#include <seqshoal/program.hpp>
#ifdef __CUDACC__
#include <cub/block/block_reduce.cuh>
#endif
using namespace seqshoal;

struct Window {
  std::uint32_t sequence, start;
  double entropy;
};

// Logarithms are in fixed point, so every processor gives the same answer.
struct Scorer {
  static constexpr std::uint32_t widest = 255, one = 1 << 20;
  std::uint32_t width, log2[widest + 1];

  // The best of every `step`-th window from `first`. A short sequence is one window.
  SEQSHOAL_HOST_DEVICE Window best(SequenceView all, std::size_t index, unsigned first, unsigned step) const {
    const char* residues = all.data(index);
    const std::uint32_t length = all.length(index), size = length < width ? length : width;
    Window least{all.numbers[index], 0, INFINITY};
    for (std::uint32_t start = first; start + size <= length; start += step) {
      std::uint32_t sum = 0;
      for (std::uint32_t i = start; i < start + size; ++i) {
        std::uint32_t equal = 0;
        for (std::uint32_t j = start; j < start + size; ++j) equal += residues[j] == residues[i];
        sum += log2[size] - log2[equal];
      }
      const double entropy = static_cast<double>(sum) / (size * one);
      if (entropy < least.entropy) least = {least.sequence, start + 1, entropy};
    }
    return least;
  }
};

#ifdef __CUDACC__
constexpr int threads = 128;
__global__ void find_windows(SequenceView sequences, const __grid_constant__ Scorer scorer, Window* out) {
  const Window least = cub::BlockReduce<Window, threads>().Reduce(
      scorer.best(sequences, blockIdx.x, threadIdx.x, threads),
      [](Window a, Window b) { return (a.entropy == b.entropy ? a.start < b.start : a.entropy < b.entropy) ? a : b; });
  if (threadIdx.x == 0) out[blockIdx.x] = least;
}
#endif

struct MinEntropy {
  using Record = Window;
  Scorer scorer{};

  explicit MinEntropy(const Parameters& parameters) {
    char* rest = nullptr;
    const long width = std::strtol(parameters.at("window").c_str(), &rest, 10);
    if (*rest != 0 || width < 1 || width > Scorer::widest) throw InputError("--window takes a number from 1 to 255");
    scorer.width = width;
    for (unsigned count = 1; count <= width; ++count) scorer.log2[count] = std::lround(std::log2(count) * Scorer::one);
  }
  void run(const Tile& tile, Cpu& cpu, std::vector<Window>& out) const {
    out.resize(tile.sequences.count);
    cpu.for_each(out.size(), [&](std::size_t index) { out[index] = scorer.best(tile.sequences, index, 0, 1); });
  }
#ifdef __CUDACC__
  void run(const Tile& tile, Gpu& gpu, std::vector<Window>& out) const {
    auto* windows = gpu.allocate<Window>(tile.sequences.count);
    find_windows<<<tile.sequences.count, threads, 0, gpu.stream()>>>(gpu.sequences(), scorer, windows);
    out = gpu.download(windows, tile.sequences.count);
  }
#endif
};

int main(int argc, char** argv) {
  Program program{"min_entropy", "Finds each sequence's first window of least entropy: its start from 1, and bits."};
  program.columns = {{"start", &Window::start}, {"entropy", &Window::entropy}};
  program.options = {{"window", "its width in residues", "12"}};
  return run_program<MinEntropy>(argc, argv, program);
}
