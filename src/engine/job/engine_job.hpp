// A job as the engine takes it: the public one, and what only the built-in kernels ask for.
#pragma once

#include <cstring>
#include <optional>

#include "seqshoal/run.hpp"
#include "src/plan/grid.hpp"

namespace seqshoal {

class Store;

/// Of a record's `sequence`. Any thread may ask.
using ResiduesOf = std::function<std::string_view(std::uint32_t)>;

/// Some of a block's surviving records on a worker, with all that they refer to.
struct FinishedRecords {
  SequenceView queries;  // as outputs show them
  std::string_view records;
  std::vector<std::string_view> details;  // one for each record, or none
  ResiduesOf residues;
  const Store* database;      // null if the rank does not see it
  std::uint32_t spare_bytes;  // for each record: what rank 0 can hold of text that it could also look up
};

/// Does on the workers what rank 0 would have to do for each record before it can write it. What it returns reaches
/// rank 0 in the place of the records, and is not journalled. Several threads call it at once.
using Presenter = std::function<std::string(const FinishedRecords&, Cpu&)>;

/// Takes the place of finish() where that needs only short parts of its sequences, so that none is copied for it. It
/// gets the slot's kernel. The Gpu may be null, and holds no sequences.
using Finisher = std::vector<std::string> (*)(detail::ErasedKernel&, const SequenceView& queries,
                                              std::string_view records, const ResiduesOf&, Gpu*, Cpu&);

struct EngineKernel : detail::KernelType {
  Presenter (*presenter)(const Parameters&) = nullptr;
  /// Of two std::uint32_t in a record: its query, and about how many residues of its sequence finish() aligns.
  std::optional<std::size_t> query_offset{}, extent_offset{};
  Finisher (*finisher)(const Parameters&) = nullptr;  // which may give none

  std::size_t count(std::string_view records) const { return records.size() / record_bytes; }
  std::string_view slice(std::string_view records, Range range) const {
    return records.substr(range.first * record_bytes, range.count * record_bytes);
  }
  std::uint32_t member(std::string_view records, std::size_t index, std::size_t offset) const {
    std::uint32_t value = 0;
    std::memcpy(&value, &records[index * record_bytes + offset], sizeof(value));
    return value;
  }
};

/// Among a kernel's parameters, it says that the job is mirrored: the queries are the database. A tile then skips the
/// sequences whose number is below its first query's, and gives for those above its last the records of both
/// directions.
constexpr const char* mirror_parameter = "mirror";

struct EngineJob : Job {
  std::span<const Sequence> shown_queries{};  // for a presenter, if `queries` are masked
  bool mirror = false;                        // a resumed job keeps its journal's choice
  /// In the place of `deliver`, for a kernel with a presenter.
  std::function<void(Range queries, std::span<const std::string> parts)> deliver_presented{};
  std::uint32_t bytes_per_query_residue = 1;  // for queries that are packed profiles; it only cuts the blocks
  BlockLimits block_limits{};
  bool takes_turns = false;  // the kernel, between the threads and the GPU, many times in a tile
  /// For one of several jobs of a command: the caller removes the journal, and the time limit counts from so much
  /// earlier.
  bool keep_journal = false;
  double earlier_seconds = 0;
};

void run_job(SessionCore& session, const EngineKernel& kernel, const std::function<EngineJob()>& prepare);
/// In a session of its own.
void run_job(const RunOptions& options, const EngineKernel& kernel, const std::function<EngineJob()>& prepare);

}  // namespace seqshoal
