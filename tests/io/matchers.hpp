// What the tests of input and of databases share.
#pragma once

#include <gmock/gmock.h>

#include "seqshoal/error.hpp"
#include "seqshoal/sequences.hpp"
#include "tests/support/fixtures.hpp"

namespace seqshoal::testing {

using ::testing::HasSubstr;

/// The message of the InputError that a call throws.
inline std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline std::string fasta_of(const std::vector<Sequence>& sequences) {
  std::string text;
  for (const Sequence& sequence : sequences) text += ">" + sequence.header + "\n" + sequence.residues + "\n";
  return text;
}

class WithFiles : public ::testing::Test {
 protected:
  TemporaryFolder folder;
  std::string messages;
  Notify notify = [this](Severity severity, const std::string& message) {
    messages += (severity == Severity::warning ? "warning: " : "note: ") + message + "\n";
  };
};

}  // namespace seqshoal::testing
