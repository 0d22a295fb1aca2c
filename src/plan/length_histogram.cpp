#include "src/plan/length_histogram.hpp"

#include <algorithm>

namespace seqshoal {

void LengthHistogram::add(std::uint32_t length, std::uint32_t count) {
  if (bins_.empty() || bins_.back().length != length) bins_.push_back({length, 0, sequences_, residues_});
  bins_.back().count += count;
  sequences_ += count;
  residues_ += std::uint64_t{length} * count;
}

const LengthHistogram::Bin& LengthHistogram::bin_at(std::uint32_t place) const {
  return *--std::partition_point(bins_.begin(), bins_.end(), [&](const Bin& bin) { return bin.first_place <= place; });
}

std::uint64_t LengthHistogram::offset_of(std::uint32_t place) const {
  if (place >= sequences_) return residues_;
  const Bin& bin = bin_at(place);
  return bin.first_residue + std::uint64_t{place - bin.first_place} * bin.length;
}

std::uint32_t LengthHistogram::place_of(std::uint64_t residue) const {
  if (residue >= residues_) return sequences_;
  const Bin& bin =
      *--std::partition_point(bins_.begin(), bins_.end(), [&](const Bin& b) { return b.first_residue <= residue; });
  return bin.first_place + static_cast<std::uint32_t>((residue - bin.first_residue) / bin.length);
}

}  // namespace seqshoal
