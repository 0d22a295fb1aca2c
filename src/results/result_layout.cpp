#include "src/results/result_layout.hpp"

#include "kernels/names.hpp"
#include "src/results/attributes.hpp"
#include "src/results/run_file.hpp"
#include "src/results/table_reader.hpp"

namespace seqshoal {
namespace {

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

template <class Enum>
Enum stored_as(const std::string& name, const hdf5::H5File& file) {
  const std::optional<Enum> value = named<Enum>(name);
  require(file, value.has_value());
  return value.value();
}

}  // namespace

void write_search_attributes(const hdf5::H5File& file, const SearchRecord& record) {
  const GapRules& gaps = record.scoring.gaps();
  const StoredSearch stored{
      name_of(record.scoring.alphabet()), name_of(gaps.mode), record.scoring.matrix().text(), gaps.open, gaps.extend,
      record.alignments ? 1 : 0};
  search_fields(stored, AttributeWriter{file, file});
}

SearchRecord read_search_record(const hdf5::H5File& file) {
  file.expect(results_format);
  StoredSearch stored;
  search_fields(stored, AttributeReader{file, file});
  return {
      read_run_record(file),
      Scoring(parse_matrix(stored.matrix, "the matrix in " + file.path()), stored_as<Alphabet>(stored.alphabet, file),
              {stored.gap_open, stored.gap_extend, stored_as<Mode>(stored.mode, file)}),
      stored.alignments != 0};
}

}  // namespace seqshoal
