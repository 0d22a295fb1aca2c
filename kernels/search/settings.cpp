#include "kernels/search/settings.hpp"

#include <fmt/format.h>

#include "kernels/names.hpp"

namespace seqshoal {
namespace {

template <class Enum>
Enum choice(const Parameters& parameters, const std::string& name) {
  return named<Enum>(parameters.at(name)).value();
}

Scoring scoring_of(const Parameters& parameters) {
  return {
      parse_matrix(parameters.at("matrix-scores"), "the matrix"),
      choice<Alphabet>(parameters, "alphabet"),
      {std::stoi(parameters.at("gapopen")), std::stoi(parameters.at("gapextend")), choice<Mode>(parameters, "mode")}};
}

std::optional<Statistics> statistics_of(const Parameters& parameters, const Scoring& scoring) {
  const DatabaseSize size{std::stod(parameters.at("database-residues")),
                          std::stod(parameters.at("database-sequences"))};
  if (parameters.contains("reward")) {
    return Statistics::for_dna(std::stoi(parameters.at("reward")), std::stoi(parameters.at("penalty")), scoring.gaps(),
                               size);
  }
  if (scoring.alphabet() != Alphabet::protein) return std::nullopt;
  return Statistics::for_protein(parameters.at("matrix"), scoring.gaps(), size);
}

}  // namespace

Parameters to_parameters(const SearchOptions& options, const Matrix& matrix, DatabaseSize size) {
  Parameters parameters{{"alphabet", name_of(options.alphabet)},
                        {"matrix-scores", matrix.text()},
                        {"gapopen", std::to_string(options.gap_open.value())},
                        {"gapextend", std::to_string(options.gap_extend.value())},
                        {"mode", name_of(options.mode)},
                        {"mask", name_of(options.mask)},
                        {"evalue", fmt::to_string(options.max_evalue)},
                        {"max-target-seqs", std::to_string(options.max_hits)},
                        {"database-residues", fmt::format("{:.0f}", size.residues)},
                        {"database-sequences", fmt::format("{:.0f}", size.sequences)}};
  if (options.matrix.empty()) {
    parameters["reward"] = std::to_string(options.reward.value());
    parameters["penalty"] = std::to_string(options.penalty.value());
  } else {
    parameters["matrix"] = options.matrix;
  }
  if (options.alphabet == Alphabet::dna) parameters["strand"] = name_of(options.strands);
  if (options.min_score) parameters["min-score"] = std::to_string(*options.min_score);
  return parameters;
}

SearchSettings::SearchSettings(const Parameters& parameters)
    : scoring(scoring_of(parameters)),
      statistics(statistics_of(parameters, scoring)),
      max_evalue(std::strtod(parameters.at("evalue").c_str(), nullptr)),
      min_score(parameters.contains("min-score") ? std::stoi(parameters.at("min-score")) : minus_infinity),
      max_hits(std::stoul(parameters.at("max-target-seqs"))) {
  const Strands strands = parameters.contains("strand") ? choice<Strands>(parameters, "strand") : Strands::plus;
  if (strands != Strands::minus) minus_strands.push_back(false);
  if (strands != Strands::plus) minus_strands.push_back(true);
  // In these modes an alignment may be empty, and that is no hit.
  if (scoring.gaps().local() || scoring.gaps().mode == Mode::overlap) min_score = std::max(min_score, 1);
}

}  // namespace seqshoal
