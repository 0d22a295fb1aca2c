// Stands in for the .cu files in a build without CUDA.
#include "kernels/gpu/launcher.hpp"

namespace seqshoal::gpu {

const Launcher& cuda_launcher() { throw std::logic_error("this build has no CUDA kernels"); }

}  // namespace seqshoal::gpu
