// Tells the domains of a region apart, by the paths that were drawn through it.
#pragma once

#include "kernels/hmm.hpp"

namespace seqshoal::profiles {

/// By single linkage. Two domains are linked if four fifths of the shorter overlap the other, in residues and in nodes,
/// and their starts or their ends lie on diagonals at most 4 apart.
std::vector<std::vector<SampledDomain>> clusters_of(std::vector<SampledDomain> domains);

/// Of the clusters that a quarter of the paths have, by their start.
std::vector<Span> envelopes_of(std::vector<SampledDomain> domains);

}  // namespace seqshoal::profiles
