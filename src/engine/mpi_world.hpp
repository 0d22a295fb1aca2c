// MPI for a whole program. It starts only under a launcher, as starting it alone takes up to half a second.
#pragma once

#include <optional>
#include <string>

namespace seqshoal {

class MpiWorld {
 public:
  MpiWorld();
  ~MpiWorld();
  MpiWorld(const MpiWorld&) = delete;
  MpiWorld& operator=(const MpiWorld&) = delete;

  /// This process's rank by its launcher's word, which is known before MPI starts.
  static std::optional<int> launched_rank();
  static std::string library();

  /// For RunOptions::communicator.
  std::optional<int> communicator() const;
  /// Ends all ranks at once.
  void abort(int status) const;
};

}  // namespace seqshoal
