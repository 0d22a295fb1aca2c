#include "src/search/search_job.hpp"

#include <cmath>

#include "kernels/masking/mask.hpp"
#include "src/search/alignment.hpp"

namespace seqshoal {

SearchJob::SearchJob(SearchInput input, const SearchOptions& options, const Notify& notify)
    : input_(std::move(input)), options_(options), parameters_(resolve(options, input_)), settings_(parameters_) {
  if (!settings_.statistics && notify) {
    notify(Severity::note,
           "BLAST has no statistics for this mode or scoring, so E-values and bit scores are NA and --evalue is off; "
           "--min-score sets a threshold");
  }
}

Job SearchJob::job(TakeHits take) {
  Job job{input_.database, input_.queries, parameters_};
  if (scoring().alphabet() != Alphabet::custom) {
    for (Sequence& query : job.queries) query.residues = masked(query.residues, options_.mask, scoring().alphabet());
  }
  if (!options_.use_bound) job.tuning[SearchKernel::no_bound] = "";
  job.finish = options_.alignments;
  job.records_per_query =
      std::min(input_.database.size(), options_.max_hits == 0 ? input_.database.size() : options_.max_hits + 1);
  job.cells_per_residue_pair = static_cast<double>(settings_.minus_strands.size());
  job.deliver = [this, take = std::move(take)](const BlockResult& block) { deliver(block, take); };
  return job;
}

Hit SearchJob::hit_of(const SearchKernel::Record& record) const {
  Hit hit{record.query, record.sequence, record.score, record.minus_strand != 0, NAN, NAN};
  if (settings_.statistics) {
    hit.evalue =
        settings_.statistics->evalue(record.score, static_cast<double>(input_.queries[record.query].residues.size()),
                                     static_cast<double>(input_.database.residues(record.sequence).size()));
    hit.bit_score = settings_.statistics->bit_score(record.score);
  }
  return hit;
}

void SearchJob::deliver(const BlockResult& block, const TakeHits& take) {
  const auto records = block.records<SearchKernel::Record>();
  std::size_t next = 0;
  for (std::uint32_t number = block.first_query; number < block.first_query + block.query_count; ++number) {
    const Sequence& query = input_.queries[number];
    const std::string reversed = scoring().alphabet() == Alphabet::dna
                                     ? reverse_complement(masked(query.residues, Mask::none, Alphabet::dna))
                                     : "";
    std::vector<Hit> hits;
    for (; next < records.size() && records[next].query == number; ++next) {
      if (options_.max_hits > 0 && hits.size() == options_.max_hits) {
        ++queries_cut_off_;
        continue;
      }
      Hit& hit = hits.emplace_back(hit_of(records[next]));
      if (!options_.alignments) continue;
      const Path path = SearchKernel::path_of(records[next], block.details[next]);
      const std::string_view subject = input_.database.residues(hit.subject);
      hit.alignment = hit.minus_strand ? describe_minus_path(scoring(), path, reversed, subject)
                                       : describe_path(scoring(), path, query.residues, subject);
    }
    hit_count_ += hits.size();
    take(query, hits);
  }
}

std::vector<Hit> search(const std::vector<Sequence>& queries, const std::vector<Sequence>& database,
                        const SearchOptions& options, const RunOptions& run_options) {
  std::vector<Hit> all;
  std::optional<SearchJob> search;
  run<SearchKernel>(run_options, [&] {
    return search.emplace(SearchInput{queries, Database(database)}, options, run_options.notify)
        .job([&](const Sequence& /*query*/, std::span<const Hit> hits) {
          all.insert(all.end(), hits.begin(), hits.end());
        });
  });
  return all;
}

}  // namespace seqshoal
