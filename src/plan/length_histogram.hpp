// How many sequences have each length. That gives the offset of every sequence in length order, without an index.
#pragma once

#include <cstdint>
#include <vector>

namespace seqshoal {

class LengthHistogram {
 public:
  struct Bin {
    std::uint32_t length = 0, count = 0, first_place = 0;
    std::uint64_t first_residue = 0;
  };

  /// Lengths come in rising order; the last one may come again.
  void add(std::uint32_t length, std::uint32_t count);

  const std::vector<Bin>& bins() const { return bins_; }
  std::uint32_t sequences() const { return sequences_; }
  std::uint64_t residues() const { return residues_; }
  std::uint32_t longest() const { return bins_.empty() ? 0 : bins_.back().length; }
  std::uint32_t length_at(std::uint32_t place) const { return bin_at(place).length; }
  /// The residues before a place, which may be sequences().
  std::uint64_t offset_of(std::uint32_t place) const;
  /// The place of the sequence that holds a residue; sequences() past the end.
  std::uint32_t place_of(std::uint64_t residue) const;
  const Bin& bin_at(std::uint32_t place) const;

 private:
  std::vector<Bin> bins_;
  std::uint32_t sequences_ = 0;
  std::uint64_t residues_ = 0;
};

}  // namespace seqshoal
