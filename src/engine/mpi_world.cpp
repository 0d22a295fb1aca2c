#include "src/engine/mpi_world.hpp"

#include <mpi.h>

#include <cstdlib>
#include <stdexcept>

namespace seqshoal {

std::optional<int> MpiWorld::launched_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* rank = std::getenv(name)) return static_cast<int>(std::strtol(rank, nullptr, 10));
  }
  return std::nullopt;
}

MpiWorld::MpiWorld() {
  if (!launched_rank()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) throw std::runtime_error("this MPI library does not allow threads");
}

MpiWorld::~MpiWorld() {
  if (launched_rank()) MPI_Finalize();
}

std::string MpiWorld::library() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(",\n"));
}

std::optional<int> MpiWorld::communicator() const {
  return launched_rank() ? std::optional<int>(MPI_Comm_c2f(MPI_COMM_WORLD)) : std::nullopt;
}

void MpiWorld::abort(int status) const { MPI_Abort(MPI_COMM_WORLD, status); }

}  // namespace seqshoal
