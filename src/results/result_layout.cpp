#include "src/results/result_layout.hpp"

#include <algorithm>

#include "src/results/attributes.hpp"
#include "src/results/run_file.hpp"
#include "src/results/table_reader.hpp"

namespace seqshoal {
namespace {

// In the order of the enumerations.
constexpr std::array alphabet_names = {"auto", "protein", "dna", "custom"};
constexpr std::array mode_names = {"local", "global", "query-in-subject", "subject-in-query", "overlap"};

struct StoredSearch {
  std::string alphabet, mode, matrix;
  int gap_open = 0, gap_extend = 0, alignments = 0;
};

constexpr auto search_fields = [](auto& search, auto visit) {
  visit("alphabet", search.alphabet);
  visit("mode", search.mode);
  visit("matrix", search.matrix);
  visit("gapopen", search.gap_open);
  visit("gapextend", search.gap_extend);
  visit("has_alignments", search.alignments);
};

template <class Enumeration>
Enumeration named(const std::string& name, std::span<const char* const> names, const hdf5::H5File& file) {
  const auto found = std::find(names.begin(), names.end(), name);
  require(file, found != names.end());
  return static_cast<Enumeration>(found - names.begin());
}

}  // namespace

void write_search_attributes(const hdf5::H5File& file, const SearchRecord& record) {
  const GapRules& gaps = record.scoring.gaps();
  const StoredSearch stored{alphabet_names.at(static_cast<std::size_t>(record.scoring.alphabet())),
                            mode_names.at(static_cast<std::size_t>(gaps.mode)),
                            record.scoring.matrix().text(),
                            gaps.open,
                            gaps.extend,
                            record.alignments ? 1 : 0};
  search_fields(stored, AttributeWriter{file, file});
}

SearchRecord read_search_record(const hdf5::H5File& file) {
  file.expect(results_format);
  StoredSearch stored;
  search_fields(stored, AttributeReader{file, file});
  return {read_run_record(file),
          Scoring(parse_matrix(stored.matrix, "the matrix in " + file.path()),
                  named<Alphabet>(stored.alphabet, alphabet_names, file),
                  {stored.gap_open, stored.gap_extend, named<Mode>(stored.mode, mode_names, file)}),
          stored.alignments != 0};
}

}  // namespace seqshoal
