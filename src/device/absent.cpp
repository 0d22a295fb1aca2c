// Stands in for the other files here in a build without CUDA.
#include "src/device/device.hpp"

namespace seqshoal {

void find_gpus(RankView& rank) {
  rank.problem = "this seqshoal was built without CUDA; install the toolkit and build again";
}
std::string describe_cuda() { return "none (CPU only)"; }
std::unique_ptr<Device> Device::open(const GpuInfo& /*gpu*/) { throw std::logic_error("this build has no CUDA"); }

}  // namespace seqshoal
