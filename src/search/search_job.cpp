#include "src/search/search_job.hpp"

#include <fmt/format.h>

#include <cmath>

#include "src/io/database/store.hpp"
#include "src/io/sequences/notices.hpp"
#include "src/search/hit_estimate.hpp"
#include "src/search/hsps/hsp_kernel.hpp"
#include "src/search/masking/mask.hpp"
#include "src/search/names.hpp"
#include "src/search/search_kernel.hpp"
#include "src/search/self_hits.hpp"

namespace seqshoal {

namespace {

/// The hits of the first `subjects`.
std::span<HitView> of_first_subjects(std::span<HitView> hits, std::uint32_t subjects) {
  for (std::size_t k = 1; k < hits.size() && hits.size() > subjects && subjects > 0; ++k) {
    if (hits[k].hit.subject == hits[k - 1].hit.subject || --subjects > 0) continue;
    hits[k - 1].ends_cut_list = true;
    return hits.first(k);
  }
  return hits;
}

std::vector<std::string> finish_regions(detail::ErasedKernel& erased, const SequenceView& queries,
                                        std::string_view records, const ResiduesOf& residues, Gpu* gpu, Cpu& cpu) {
  HspKernel& kernel = dynamic_cast<detail::KernelAdapter<HspKernel>&>(erased).kernel();
  const SearchBackend backend = gpu != nullptr ? SearchBackend({}, *gpu) : SearchBackend({}, cpu);
  return kernel.trace(backend, queries, detail::from_bytes<RegionRecord>(records), residues);
}

}  // namespace

/// Only rank 0 knows the options, so the parameters choose the kernel, and the engine sees one kind of record.
EngineKernel search_kernel() {
  static_assert(sizeof(HitRecord) == sizeof(RegionRecord) &&
                offsetof(HitRecord, sequence) == offsetof(RegionRecord, sequence) &&
                offsetof(HitRecord, query) == offsetof(RegionRecord, query) &&
                offsetof(HitRecord, window_length) == offsetof(RegionRecord, window_length));
  EngineKernel kernel{detail::kernel_type<SearchKernel>(), hit_builder, offsetof(HitRecord, query),
                      offsetof(HitRecord, window_length)};
  kernel.make = [](const Parameters& parameters) {
    return (needs_hsps(parameters) ? detail::kernel_type<HspKernel>() : detail::kernel_type<SearchKernel>())
        .make(parameters);
  };
  kernel.finisher = [](const Parameters& parameters) { return needs_hsps(parameters) ? finish_regions : nullptr; };
  return kernel;
}

SearchJob::SearchJob(SearchInput input, const SearchOptions& options, Notify notify, Evalue evalue)
    : input_(std::move(input)),
      options_(options),
      notify_(std::move(notify)),
      parameters_(resolve(options, input_, notify_)),
      settings_(parameters_),
      scoring_(scoring_of(parameters_)) {
  if (!settings_.statistics && evalue == Evalue::required)
    throw InputError("BLAST has no statistics for this scoring. There are some for " +
                     options_with_statistics(scoring_));
  if (!notify_) return;
  if (!settings_.statistics) tell_of_missing_statistics(evalue);
  if (settings_.minus_strands.back() && !settings_.scoring.scores_minus_strand()) {
    notify_(Severity::warning,
            fmt::format("the matrix scores complements differently and has over {} letters, so the minus strand is "
                        "scored as the query's reverse complement, not as shown; leave out unused letters",
                        Matrix::max_letters / 2));
  }
}

void SearchJob::tell_of_missing_statistics(Evalue evalue) const {
  const bool dropped = evalue == Evalue::given && std::isfinite(options_.max_evalue);
  notify_(
      dropped ? Severity::warning : Severity::note,
      fmt::format("BLAST has no statistics for this mode or scoring, so E-values and bit scores are NA and --evalue "
                  "{}; --min-score sets a threshold. There are statistics for {}",
                  dropped ? fmt::format("{} is not applied", options_.max_evalue) : "is off",
                  options_with_statistics(scoring_)));
}

void SearchJob::mask(std::vector<Sequence>& queries) const {
  const bool translated = options_.translate == Translate::query;
  const Alphabet alphabet = translated ? Alphabet::dna : scoring_.alphabet();
  // Low complexity is sought in the frames, by the kernel.
  const Mask mask = translated ? (masks_lowercase(options_.mask) ? Mask::lowercase : Mask::none) : options_.mask;
  const auto is_hidden = [&](char letter) {
    return is_marked(letter) || letter == '*' || letter == (alphabet == Alphabet::dna ? 'N' : 'X');
  };
  Notice wholly_masked("queries are wholly masked");
  for (Sequence& query : queries) {
    query.residues = (needs_hsps(parameters_) ? marked : masked)(query.residues, mask, alphabet);
    if (mask == Mask::none || !std::ranges::all_of(query.residues, is_hidden)) continue;
    wholly_masked.add([&] {
      return fmt::format("{}: --mask {} hides all of {}, so it can find nothing", input_.query_name,
                         name_of(options_.mask), id_for_message(id_of(query.header)));
    });
  }
  if (notify_) wholly_masked.report(input_.query_name, notify_);
}

EngineJob SearchJob::job(Subjects subjects) {
  EngineJob job{{input_.database, input_.queries, parameters_}, input_.queries};
  if (scoring().alphabet() != Alphabet::custom) mask(job.queries);
  if (!options_.use_bound) job.tuning[TileScanner::no_bound] = "";
  if (subjects == Subjects::left_out) job.tuning[bare_hits] = "";
  job.finish = options_.alignments || needs_hsps(parameters_);
  job.takes_turns = needs_hsps(parameters_);
  // Fitting matrices keeps the threads busy, and smaller blocks even out their turns with a GPU's.
  if (settings_.adjusts() && !settings_.translation.code) job.block_limits.residues /= 2;
  job.records_per_query = estimate_hits_per_query(settings_, job.queries, job.database);
  job.cells_per_residue_pair = settings_.frames.empty() ? static_cast<double>(settings_.minus_strands.size())
                                                        : static_cast<double>(settings_.frames.size()) / 3;
  job.mirror = options_.use_symmetry && !needs_hsps(parameters_) &&
               is_symmetric(settings_, job.queries, job.database) &&
               mirroring_pays(settings_, job.queries, job.database);
  job.deliver_presented = [this, subjects](Range queries, std::span<const std::string> parts) {
    deliver(queries, {parts, subjects == Subjects::shown ? &input_.database : nullptr});
  };
  return job;
}

void SearchJob::deliver(Range queries, const BuiltHits& built) {
  if (thread_count_ == 0) thread_count_ = takers_.size() < 2 ? 1 : std::min(takers_.size(), usable_cpus());
  if (thread_count_ == 1) return deliver(queries, built, 0, 1);
  if (!threads_) threads_.emplace(thread_count_);
  threads_->for_each(thread_count_, [&](std::size_t first) { deliver(queries, built, first, thread_count_); });
}

std::vector<HitView> SearchJob::thinned(std::span<const HitView> hits) const {
  std::vector<HitView> kept;
  kept.reserve(hits.size());
  for (const HitView& view : hits) {
    // Only a journal of a version without these statistics brings hits beyond the threshold.
    if (view.hit.evalue > settings_.max_evalue) continue;
    if (settings_.self_hits == 0 || !is_self_hit(view.query, input_.database, view.hit.subject)) kept.push_back(view);
  }
  if (needs_hsps(parameters_)) return Selection(settings_).select(kept);
  return kept;
}

void SearchJob::deliver(Range queries, BuiltHits built, std::size_t first, std::size_t stride) {
  const Store& store = *input_.database.store();
  for (std::uint32_t number = queries.first; number < queries.end(); ++number) {
    std::vector<HitView> all = thinned(built.of(number, input_.queries[number]));
    const std::span<HitView> hits = of_first_subjects(all, options_.max_hits);
    std::vector<Labels> labels(store.has_labels() ? hits.size() : 0);
    for (std::size_t k = 0; k < labels.size(); ++k) hits[k].labels = &(labels[k] = store.labels(hits[k].hit.subject));
    if (settings_.translation.code) {
      for (HitView& view : hits) view.code = &*settings_.translation.code;
    }
    for (std::size_t k = first; k < takers_.size(); k += stride) takers_[k](input_.queries[number], hits);
    if (first > 0) continue;
    hit_count_ += hits.size();
    queries_cut_off_ += hits.size() < all.size() ? 1 : 0;
  }
}

}  // namespace seqshoal
