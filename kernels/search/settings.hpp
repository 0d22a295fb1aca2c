// Everything that decides a search's hits, as it travels to the ranks and into the journal: as Parameters.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/scoring.hpp"
#include "kernels/statistics.hpp"
#include "seqshoal/kernel.hpp"

namespace seqshoal {

template <class Enum>
inline constexpr std::array<std::string_view, 0> names_of{};
template <>
inline constexpr std::array<std::string_view, 4> names_of<Alphabet>{"auto", "protein", "dna", "custom"};
template <>
inline constexpr std::array<std::string_view, 5> names_of<Mode>{"local", "global", "query-in-subject",
                                                                "subject-in-query", "overlap"};
template <>
inline constexpr std::array<std::string_view, 3> names_of<Strands>{"both", "plus", "minus"};
template <>
inline constexpr std::array<std::string_view, 3> names_of<Mask>{"none", "lowercase", "low-complexity"};

template <class Enum>
std::string name_of(Enum value) {
  return std::string(names_of<Enum>[static_cast<std::size_t>(value)]);
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  const auto* found = std::find(names_of<Enum>.begin(), names_of<Enum>.end(), name);
  if (found == names_of<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - names_of<Enum>.begin());
}

/// `options` has an alphabet, gap costs, and a reward and a penalty if it has no matrix.
Parameters to_parameters(const SearchOptions& options, const Matrix& matrix, DatabaseSize size);

struct SearchSettings {
  explicit SearchSettings(const Parameters& parameters);

  bool filters_by_evalue() const { return statistics && max_evalue < std::numeric_limits<double>::infinity(); }

  Scoring scoring;
  std::optional<Statistics> statistics;
  std::vector<bool> minus_strands;  // of each probe of a query
  double max_evalue;
  int min_score;
  std::uint32_t max_hits;
};

}  // namespace seqshoal
