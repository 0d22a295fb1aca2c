// A matrix, the meaning of every byte under it, and the gap costs.
#pragma once

#include <array>
#include <span>

#include "kernels/gap_rules.hpp"
#include "kernels/matrix.hpp"

namespace seqshoal {

using Codes = std::span<const std::uint8_t>;

class Scoring {
 public:
  Scoring(Matrix matrix, Alphabet alphabet, GapRules gaps);

  const Matrix& matrix() const { return matrix_; }
  const GapRules& gaps() const { return gaps_; }
  Alphabet alphabet() const { return alphabet_; }
  /// Each byte's row in the matrix. A byte that is not known() has row 0.
  const std::array<std::uint8_t, 256>& codes() const { return codes_; }
  std::uint8_t code(char letter) const { return codes_[static_cast<unsigned char>(letter)]; }
  bool known(char letter) const { return known_[static_cast<unsigned char>(letter)]; }
  /// The letter as alignments show and compare it.
  char shown(char letter) const { return shown_[static_cast<unsigned char>(letter)]; }
  std::vector<std::uint8_t> encode(std::string_view letters) const;
  /// No alignment of this query scores more.
  std::int64_t score_ceiling(Codes query) const;

 private:
  Matrix matrix_;
  Alphabet alphabet_;
  GapRules gaps_;
  std::array<std::uint8_t, 256> codes_{};
  std::array<bool, 256> known_{};
  std::array<char, 256> shown_{};
  std::vector<int> row_maxima_;
};

std::string reverse_complement(std::string_view bases);

}  // namespace seqshoal
