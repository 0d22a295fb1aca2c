// Preloaded into a job, it reports how each rank leaves MPI.
#include <mpi.h>

#include <chrono>
#include <iostream>
#include <thread>

int MPI_Finalize() {
  std::cerr << "spy: MPI_Finalize\n";
  return PMPI_Finalize();
}

int MPI_Abort(MPI_Comm communicator, int status) {
  std::cerr << "spy: MPI_Abort\n";
  std::this_thread::sleep_for(std::chrono::milliseconds(500));  // the other ranks get as far as they will
  return PMPI_Abort(communicator, status);
}
