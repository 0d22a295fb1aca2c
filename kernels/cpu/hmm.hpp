// Questions about a profile, answered in the CPU's vectors.
#pragma once

#include "kernels/striped/profile.hpp"

namespace seqshoal::cpu {

/// The task must have its room.
striped::Outcome carry_out(const striped::Task& task);
/// An alignment and samples take 12 bytes for each pair of a node and a residue.
striped::Answer answer(const striped::Request& request);

}  // namespace seqshoal::cpu
