// Questions about a profile, and how two back ends' answers are compared.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/striped/profile.hpp"

namespace seqshoal::testing {

inline striped::Request request_for(const striped::Profile& profile, std::string_view subject,
                                    striped::Question question) {
  const auto length = static_cast<double>(subject.size());
  return {&profile, subject,
          question == striped::Question::alignment ? Flanks::unihit(length) : Flanks::multihit(length), question, 7};
}

/// To the bit.
inline void expect_same(const striped::Answer& found, const striped::Answer& expected, striped::Question question) {
  const auto numbers = [](const striped::Outcome& one) {
    return std::tie(one.odds, one.exponent, one.items, one.sum, one.first_node, one.first_residue);
  };
  ASSERT_EQ(numbers(found), numbers(expected));
  if (question != striped::Question::samples) {
    EXPECT_EQ(found.output, expected.output);
    return;
  }
  const auto sorted = [](std::vector<SampledDomain> domains) {
    std::sort(domains.begin(), domains.end());
    return domains;
  };
  EXPECT_TRUE(sorted(found.sampled_domains()) == sorted(expected.sampled_domains()));
  EXPECT_EQ(found.sampled_odds(), expected.sampled_odds());
}

}  // namespace seqshoal::testing
