// Profiles and hits as the bytes that the engine carries. A profile travels as its query's residues, so that it goes
// only to the ranks that need it, and into the journal's fingerprint.
#pragma once

#include "src/profiles/model/calibration.hpp"
#include "src/profiles/search/domains.hpp"

namespace seqshoal::profiles {

/// Journals hold packed hits. Raise it when their form or their meaning changes.
constexpr const char* packing_revision = "1";

/// With the nodes, all that a worker needs to know of a query.
struct QuerySettings {
  Gumbel filter_by_chance{};
  double clear_margin = 0;        // so far above the filter's cut-off, Forward as a gate would most likely be in vain
  double handicap_base_bits = 0;  // what the bias gate adds its handicap to
  double search_space = 1;
  DomainSettings domains{};
};

struct WorkerQuery {
  QuerySettings settings;
  Hmm hmm;
};

std::string pack_query(std::span<const Node> nodes, const QuerySettings& settings);
WorkerQuery unpack_query(std::string_view bytes);

std::string pack_hit(const FoundHit& hit);
/// Throws InputError if the bytes are cut short.
FoundHit unpack_hit(std::string_view bytes);

}  // namespace seqshoal::profiles
