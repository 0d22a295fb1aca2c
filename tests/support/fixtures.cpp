#include "tests/support/fixtures.hpp"

#include <sys/utsname.h>

#include <cstdlib>
#include <fstream>

// HDF5 itself loses memory when it refuses a damaged file or fails to write one.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

namespace seqshoal::testing {

std::string Random::sequence(std::size_t length, std::string_view letters) {
  std::string residues(length, ' ');
  for (char& residue : residues) residue = letters[engine_() % letters.size()];
  return residues;
}

std::string Random::mutated(std::string_view original, int spacing, std::string_view letters) {
  std::string relative;
  for (std::size_t at = 0; at < original.size(); ++at) {
    const int event = between(0, 4 * spacing - 1);
    if (event == 0) {
      at += between(0, 12);
    } else if (event == 1) {
      relative += sequence(between(1, 12), letters) + original[at];
    } else {
      relative += event < 4 ? sequence(1, letters)[0] : original[at];
    }
  }
  return relative.empty() ? sequence(1, letters) : relative;
}

Scoring Random::scoring(Mode mode) {
  constexpr std::string_view symbols = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+=";
  const int letters = between(0, 4) == 0 ? between(1, Matrix::max_letters) : between(2, 25);
  const int range = between(0, 4) == 0 ? Matrix::max_score : between(1, 15);
  Matrix matrix{std::string(symbols.substr(0, letters)), {}};
  for (int cell = 0; cell < letters * letters; ++cell) {
    const bool diagonal = cell / letters == cell % letters;
    matrix.scores.push_back(static_cast<std::int8_t>(diagonal ? between(1, range) : between(-range, range / 3)));
  }
  const bool steep = between(0, 5) == 0;
  return {matrix, Alphabet::custom, {between(0, steep ? 300 : 15), between(1, steep ? 20 : 3), mode}};
}

Scoring blosum62(GapRules gaps) { return {builtin_matrix("BLOSUM62").value(), Alphabet::protein, gaps}; }

PackedSequences::PackedSequences(const std::vector<std::string>& sequences) {
  for (const std::string& sequence : sequences) {
    residues_ += sequence;
    offsets_.push_back(residues_.size());
    numbers_.push_back(numbers_.size());
  }
}

SequenceView PackedSequences::view() const {
  return {residues_.data(), offsets_.data(), numbers_.data(), static_cast<std::uint32_t>(numbers_.size())};
}

ScanTask whole_task(const Scoring& scoring, const std::vector<std::string>& queries, const SequenceView& subjects) {
  ScanTask task{scoring, subjects.residues};
  for (const std::string& query : queries) task.probes.add(scoring.encode(query));
  for (std::uint32_t k = 0; k < subjects.count; ++k)
    task.pieces.push_back({subjects.offsets[k], subjects.length(k), k, k});
  std::stable_sort(task.pieces.begin(), task.pieces.end(), [](auto& a, auto& b) { return a.length > b.length; });
  task.cutoff_columns = subjects.count;
  task.cutoffs.assign(queries.size() * subjects.count, minus_infinity);
  return task;
}

std::string host_name() {
  utsname host{};
  uname(&host);
  return host.nodename;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "seqshoal-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

std::string TemporaryFolder::write(const std::string& name, std::string_view content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

}  // namespace seqshoal::testing
