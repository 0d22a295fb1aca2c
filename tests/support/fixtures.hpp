// Seeded inputs and temporary files for all tests.
#pragma once

#include <filesystem>
#include <random>
#include <string>

#include "kernels/scan_task.hpp"

namespace seqshoal::testing {

constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYV";
inline constexpr std::array all_modes = {Mode::local, Mode::global, Mode::query_in_subject, Mode::subject_in_query,
                                         Mode::overlap};

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  /// Both ends included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  std::string sequence(std::size_t length, std::string_view letters = amino_acids);
  /// A relative, with about one substitution or gap in `spacing` residues. Never empty.
  std::string mutated(std::string_view original, int spacing, std::string_view letters = amino_acids);
  /// Any matrix, also an asymmetric or an extreme one, with any gap costs.
  Scoring scoring(Mode mode);

 private:
  std::mt19937 engine_;
};

Scoring blosum62(GapRules gaps = {11, 1, Mode::local});

/// Sequences laid out as a tile has them.
class PackedSequences {
 public:
  explicit PackedSequences(const std::vector<std::string>& sequences);
  SequenceView view() const;

 private:
  std::string residues_;
  std::vector<std::uint64_t> offsets_{0};
  std::vector<std::uint32_t> numbers_;
};

/// An exact scan of every pair: each subject is one piece, with a cut-off column of its own at minus infinity.
ScanTask whole_task(const Scoring& scoring, const std::vector<std::string>& queries, const SequenceView& subjects);

std::string host_name();

/// A folder that is removed with its content.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path(const std::string& name = {}) const { return path_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace seqshoal::testing
