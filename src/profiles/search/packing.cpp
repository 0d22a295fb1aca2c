#include "src/profiles/search/packing.hpp"

#include <cstring>
#include <utility>

#include "seqshoal/detail/erased_kernel.hpp"

namespace seqshoal::profiles {
namespace {

// Padding would make the fingerprint differ from run to run.
static_assert(sizeof(QuerySettings) == 64 && sizeof(Node) == 27 * sizeof(float));

struct Packer {
  template <class Plain>
  void operator()(const Plain& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  void operator()(const std::string& text) {
    (*this)(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }

  std::string bytes{};
};

struct Unpacker {
  std::string_view take(std::size_t count) {
    if (count > rest.size()) throw InputError("the journal holds a damaged hit; discard it with --restart");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  }
  template <class Plain>
  void operator()(Plain& value) {
    std::memcpy(&value, take(sizeof(value)).data(), sizeof(value));
  }
  void operator()(std::string& text) {
    std::uint32_t size = 0;
    (*this)(size);
    text = take(size);
  }

  std::string_view rest;
};

constexpr auto packed_of_hit = [](auto& hit, auto& visit) {
  for (auto* number : {&hit.score, &hit.bias, &hit.expected_domains}) visit(*number);
  visit(hit.counts);
};

constexpr auto packed_of_domain = [](auto& domain, auto& visit) {
  for (auto* number : {&domain.score, &domain.bias, &domain.accuracy}) visit(*number);
  for (auto* place : {&domain.query_start, &domain.query_end, &domain.subject_start, &domain.subject_end,
                      &domain.envelope_start, &domain.envelope_end})
    visit(*place);
  visit(domain.aligned);
  visit(domain.posteriors);
};

}  // namespace

std::string pack_query(std::span<const Node> nodes, const QuerySettings& settings) {
  Packer pack;
  pack(settings);
  pack.bytes.append(reinterpret_cast<const char*>(nodes.data()), nodes.size_bytes());
  return std::move(pack.bytes);
}

WorkerQuery unpack_query(std::string_view bytes) {
  Unpacker unpack{bytes};
  QuerySettings settings;
  unpack(settings);
  return {settings, local_model(detail::from_bytes<Node>(unpack.rest))};
}

std::string pack_hit(const FoundHit& hit) {
  Packer pack;
  packed_of_hit(hit, pack);
  for (const ProfileDomain& domain : hit.domains) packed_of_domain(domain, pack);
  return std::move(pack.bytes);
}

FoundHit unpack_hit(std::string_view bytes) {
  Unpacker unpack{bytes};
  FoundHit hit;
  packed_of_hit(hit, unpack);
  while (!unpack.rest.empty()) packed_of_domain(hit.domains.emplace_back(), unpack);
  return hit;
}

}  // namespace seqshoal::profiles
