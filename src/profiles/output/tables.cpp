// --tblout and --domtblout.
#include <utility>

#include "src/base/printable.hpp"
#include "src/profiles/output/text_sink.hpp"

namespace seqshoal::profiles {
namespace {

std::string_view or_dash(std::string_view text) { return text.empty() ? "-" : text; }

class Table : public TextSink {
 public:
  using TextSink::TextSink;

 protected:
  static constexpr std::size_t least_name_width = 20;

  /// True once, as only the first query gets the titles.
  bool starts() { return !std::exchange(started_, true); }

 private:
  std::string ending() const override {
    const RunInfo& run = info_.run;
    return fmt::format(
        "#\n# Program:         {}\n# Version:         {} (seqshoal {})\n# Pipeline mode:   SEARCH\n"
        "# Query file:      {}\n# Target file:     {}\n# Option settings: {}\n# [ok]\n",
        profiles::name_of(info_.program), hmmer_version, run.program_version, printable(run.queries.path),
        printable(run.database.path), run.command_line);
  }

  bool started_ = false;
};

class HitTable final : public Table {
 public:
  using Table::Table;

 private:
  void write_titles(std::size_t width) {
    put("#{:{}} --- full sequence ---- --- best 1 domain ---- --- domain number estimation ----\n", "", width + 42);
    put("{:{}} accession  query name           accession    E-value  score  bias   E-value  score  bias   exp reg clu"
        "  ov env dom rep inc description of target\n",
        "# target name", width);
    put("{:-<{}} ---------- -------------------- ---------- --------- ------ ----- --------- ------ -----   --- --- ---"
        " --- --- --- --- --- ---------------------\n",
        "#", width);
  }

  void write(const QueryResult& query) override {
    const std::size_t width = widest_name(query, least_name_width);
    if (starts()) write_titles(width);
    put_hits(query.hits, [&](Lines& out, const FoundHit& hit) {
      const ProfileDomain& best = best_domain(hit);
      out.put("{:{}} {:10} {:20} {:10} {:9.2g} {:6.1f} {:5.1f} {:9.2g} {:6.1f} {:5.1f} {:5.1f} ", name_of(hit), width,
              "-", query.profile.name, or_dash(query.profile.accession), hit.evalue, hit.score, hit.bias,
              best.independent_evalue, best.score, best.bias, hit.expected_domains);
      out.put("{:3} {:3} {:3} {:3} {:3} {:3} {:3} {}\n", hit.counts.regions, hit.counts.sampled, hit.counts.overlaps,
              hit.counts.envelopes, hit.domains.size(), count_domains(hit, &ProfileDomain::reported),
              count_domains(hit, &ProfileDomain::included), or_dash(description_of(hit)));
    });
  }
};

class DomainTable final : public Table {
 public:
  using Table::Table;

 private:
  void write_titles(std::size_t width) {
    put("#{:{}} --- full sequence --- -------------- this domain -------------   hmm coord   ali coord   env coord\n",
        "", width + 55);
    put("{:{}} accession   tlen query name           accession   qlen   E-value  score  bias   #  of  c-Evalue"
        "  i-Evalue  score  bias  from    to  from    to  from    to  acc description of target\n",
        "# target name", width);
    put("{:-<{}} ---------- ----- -------------------- ---------- ----- --------- ------ ----- --- --- ---------"
        " --------- ------ ----- ----- ----- ----- ----- ----- ----- ---- ---------------------\n",
        "#", width);
  }

  void write(const QueryResult& query) override {
    const std::size_t width = widest_name(query, least_name_width);
    if (starts()) write_titles(width);
    put_hits(query.hits, [&](Lines& out, const FoundHit& hit) {
      const std::size_t reported = count_domains(hit, &ProfileDomain::reported);
      std::size_t number = 0;
      for (const ProfileDomain& domain : hit.domains) {
        if (!domain.reported) continue;
        out.put("{:{}} {:10} {:5} {:20} {:10} {:5} {:9.2g} {:6.1f} {:5.1f} {:3} {:3} ", name_of(hit), width, "-",
                length_of(hit), query.profile.name, or_dash(query.profile.accession), query.profile.length(),
                hit.evalue, hit.score, hit.bias, ++number, reported);
        out.put("{:9.2g} {:9.2g} {:6.1f} {:5.1f} {:5} {:5} {:5} {:5} {:5} {:5} {:4.2f} {}\n", domain.conditional_evalue,
                domain.independent_evalue, domain.score, domain.bias, domain.query_start, domain.query_end,
                domain.subject_start, domain.subject_end, domain.envelope_start, domain.envelope_end, domain.accuracy,
                or_dash(description_of(hit)));
      }
    });
  }
};

}  // namespace

std::unique_ptr<QuerySink> open_hit_table(const std::string& path, const OutputInfo& info) {
  return std::make_unique<HitTable>(path, info);
}

std::unique_ptr<QuerySink> open_domain_table(const std::string& path, const OutputInfo& info) {
  return std::make_unique<DomainTable>(path, info);
}

}  // namespace seqshoal::profiles
