#include "kernels/scoring.hpp"

#include <algorithm>
#include <cctype>

namespace seqshoal {

Scoring::Scoring(Matrix matrix, Alphabet alphabet, GapRules gaps)
    : matrix_(std::move(matrix)), alphabet_(alphabet), gaps_(gaps) {
  const auto has = [&](char letter) { return matrix_.letters.find(letter) != std::string::npos; };
  for (int byte = 0; byte < 256; ++byte) {
    char letter = static_cast<char>(byte);
    if (!has(letter)) letter = static_cast<char>(std::toupper(byte));
    if (alphabet == Alphabet::dna && letter == 'U' && has('T')) letter = 'T';
    shown_[byte] = letter;
    // As in BLAST, selenocysteine scores as cysteine, and any other stranger as the wildcard.
    if (alphabet == Alphabet::protein && letter == 'U' && !has('U')) letter = 'C';
    if (alphabet != Alphabet::custom && !has(letter)) letter = alphabet == Alphabet::dna ? 'N' : 'X';
    known_[byte] = has(letter);
    codes_[byte] = known_[byte] ? matrix_.letters.find(letter) : 0;
  }
  row_maxima_.resize(matrix_.size());
  for (int row = 0; row < matrix_.size(); ++row) {
    for (int column = 0; column < matrix_.size(); ++column) {
      row_maxima_[row] = std::max(row_maxima_[row], matrix_.at(row, column));
    }
  }
}

std::vector<std::uint8_t> Scoring::encode(std::string_view letters) const {
  std::vector<std::uint8_t> encoded(letters.size());
  std::transform(letters.begin(), letters.end(), encoded.begin(), [&](char letter) { return code(letter); });
  return encoded;
}

std::int64_t Scoring::score_ceiling(Codes query) const {
  std::int64_t sum = 0;
  for (const std::uint8_t letter : query) sum += row_maxima_[letter];
  return sum;
}

std::string reverse_complement(std::string_view bases) {
  std::string reversed(bases.rbegin(), bases.rend());
  std::transform(reversed.begin(), reversed.end(), reversed.begin(), complement);
  return reversed;
}

}  // namespace seqshoal
