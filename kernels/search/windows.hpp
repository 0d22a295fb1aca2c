// Cuts long subjects into overlapping windows, so that a few of them can fill a GPU.
#pragma once

#include "kernels/scan_task.hpp"

namespace seqshoal {

/// The tile's subjects, longest first. In local mode every alignment that scores above 0 lies whole in some piece.
std::vector<Piece> cut_pieces(const Scoring& scoring, const Probes& probes, const SequenceView& subjects);

}  // namespace seqshoal
