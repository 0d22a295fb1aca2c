#include "kernels/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "kernels/embedded_data.hpp"

namespace seqshoal {
namespace {

/// The rest of the table's row that starts with these fields. It reads as failed if there is none.
std::istringstream find_row(std::string_view table, const std::string& first, int second, int third) {
  const std::string key = "\n" + first + "\t" + std::to_string(second) + "\t" + std::to_string(third) + "\t";
  const std::string_view text = embedded_file(table);
  const std::size_t at = text.find(key);
  return std::istringstream(at == std::string_view::npos ? "" : std::string(text.substr(at + key.size())));
}

}  // namespace

std::optional<Statistics> Statistics::for_protein(const std::string& matrix, GapRules gaps, DatabaseSize size) {
  Statistics s;
  bool is_default = false;
  auto row = find_row("statistics_protein.tsv", matrix, gaps.open, gaps.extend);
  row >> is_default >> s.lambda_ >> s.k_ >> s.a_ >> s.alpha_ >> s.sigma_ >> s.a_ungapped_ >> s.alpha_ungapped_;
  if (!row || !gaps.local()) return std::nullopt;
  s.size_ = size;
  s.gap_ = gaps.first();
  return s;
}

std::optional<Statistics> Statistics::for_dna(int reward, int penalty, GapRules gaps, DatabaseSize size) {
  Statistics s;
  auto row =
      find_row("statistics_dna.tsv", std::to_string(reward) + "\t" + std::to_string(penalty), gaps.open, gaps.extend);
  row >> s.lambda_ >> s.k_ >> s.alpha_ >> s.beta_ >> s.even_scores_;
  if (!row || !gaps.local()) return std::nullopt;
  s.size_ = size;
  s.dna_ = true;
  return s;
}

double Statistics::bit_score(int score) const { return (lambda_ * score - std::log(k_)) / std::numbers::ln2; }

double Statistics::length_adjustment(double query_length) const {
  const auto allowed = [&](double length) {
    const double query = query_length - length, database = size_.residues - size_.sequences * length;
    const double space = k_ * query * database;
    return query > 0 && database > 0 && space > std::max(query_length, size_.residues) &&
           length <= alpha_ / lambda_ * std::log(space) + beta_;
  };
  double length = 0;
  for (int step = 512; step > 0; step /= 2) {
    if (allowed(length + step)) length += step;
  }
  return length;
}

double Statistics::least_evalue(int score, double query_length, double shortest, double longest) const {
  if (dna_) {
    const double adjustment = length_adjustment(query_length);
    const double space = (query_length - adjustment) * (size_.residues - size_.sequences * adjustment);
    return k_ * space * std::exp(-lambda_ * (even_scores_ ? score & ~1 : score));
  }
  // Spouge's finite-size correction. Both factors of a length rise with it.
  const double mean = a_ * score + 2 * gap_ * (a_ungapped_ - a_);
  const double variance = std::max(2 * alpha_ / lambda_, alpha_ * score + 2 * gap_ * (alpha_ungapped_ - alpha_));
  const double covariance = std::max(2 * sigma_ / lambda_, sigma_ * score + 2 * gap_ * (alpha_ungapped_ - sigma_));
  const double deviation = std::sqrt(variance);
  const auto factors = [&](double length) {
    const double z = (length - mean) / deviation;
    const double below = std::erfc(-z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return std::pair((length - mean) * below + deviation * density, below);
  };
  const auto [query_room, query_fits] = factors(query_length);
  const auto [subject_room, subject_fits] = factors(shortest);
  const double area = query_room * subject_room + covariance * query_fits * subject_fits;
  return k_ * std::exp(-lambda_ * score) * size_.residues / longest * area;
}

GapRules default_gaps(const std::string& matrix) {
  std::istringstream table{std::string(embedded_file("statistics_protein.tsv"))};
  for (std::string line; std::getline(table, line);) {
    std::string name;
    GapRules gaps;
    bool is_default = false;
    std::istringstream(line) >> name >> gaps.open >> gaps.extend >> is_default;
    if (name == matrix && is_default) return gaps;
  }
  return {11, 1};
}

}  // namespace seqshoal
