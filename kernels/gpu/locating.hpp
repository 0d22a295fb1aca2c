// Finds where in long subjects the local alignments lie that reach their cut-offs.
//
// No part of such an alignment scores more than the whole. So if a scan starts in any row with every cell at the
// cut-off, it is at the cut-off again where the alignment ends. After a chunk of warming up, little else is. Pieces
// that start so need to overlap by only that chunk, and each can be scanned again alone. Read backwards, the ends are
// the starts.
#pragma once

#include "kernels/gpu/device_context.hpp"

namespace seqshoal::gpu {

/// Each pair of the result is a window of its piece, with the best score in it. Every alignment that reaches its
/// cut-off, also where others forbid cells, lies whole in one. The task is local, and its probes are no profiles.
ScanResult locate(const DeviceContext& context, const ScanTask& task);

}  // namespace seqshoal::gpu
