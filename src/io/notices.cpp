#include "src/io/notices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/base/units.hpp"

namespace seqshoal {

void Notice::report(const std::string& source, const Notify& notify) const {
  for (const std::string& message : messages_) notify(Severity::warning, message);
  if (count_ > shown) notify(Severity::warning, fmt::format("{}: {} {} in all", source, count_, cases_));
}

void RepeatedIds::add(std::string_view id) {
  ++count_;
  if (wants_examples() && std::find(examples_.begin(), examples_.end(), id) == examples_.end()) {
    examples_.emplace_back(id);
  }
}

void RepeatedIds::report(const std::string& source, const Notify& notify) const {
  if (count_ == 0) return;
  notify(Severity::warning, fmt::format("{}: {} a duplicate id ({}{}); all are kept", source,
                                        counted(count_, "sequence has", "sequences have"), fmt::join(examples_, ", "),
                                        wants_examples() || count_ == shown ? "" : ", ..."));
}

}  // namespace seqshoal
