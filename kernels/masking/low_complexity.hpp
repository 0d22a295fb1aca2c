// Finds regions of low complexity in upper-case residues, with the default parameters of BLAST's filters.
#pragma once

#include <string_view>
#include <vector>

namespace seqshoal {

struct Region {
  std::size_t begin = 0, end = 0;
};

/// SEG (Wootton and Federhen, Comput. Chem. 17:149, 1993), for proteins. Regions may overlap.
std::vector<Region> seg_regions(std::string_view residues);
/// Symmetric DUST (Morgulis and others, J. Comput. Biol. 13:1028, 2006), for DNA. No region holds an ambiguous base.
std::vector<Region> dust_regions(std::string_view bases);

}  // namespace seqshoal
