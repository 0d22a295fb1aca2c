#include "src/results/sinks.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "src/results/result_writer.hpp"
#include "src/results/text_writer.hpp"

namespace seqshoal {
namespace {

template <class Writer>
class Sink final : public HitSink {
 public:
  template <class... Arguments>
  explicit Sink(SubjectLookup subjects, const Arguments&... arguments)
      : subjects_(std::move(subjects)), writer_(arguments...) {}

  void add(const Sequence& query, std::span<const Hit> hits) override {
    writer_.add(query, view_hits(query, hits, subjects_));
  }
  void finish(const RunReport& report) override {
    if constexpr (std::is_same_v<Writer, TextWriter>) {
      writer_.finish();
    } else {
      writer_.finish(report);
    }
  }
  void publish() override { writer_.publish(); }

 private:
  SubjectLookup subjects_;
  Writer writer_;
};

}  // namespace

bool is_hdf5_name(const std::string& path) {
  return boost::iends_with(path, ".h5") || boost::iends_with(path, ".hdf5");
}

std::unique_ptr<HitSink> open_sink(const std::string& path, const TextFormat& format, const SearchRecord& record,
                                   SubjectLookup subjects) {
  if (is_hdf5_name(path)) return std::make_unique<Sink<ResultWriter>>(std::move(subjects), path, record);
  return std::make_unique<Sink<TextWriter>>(std::move(subjects), path, format, record);
}

}  // namespace seqshoal
