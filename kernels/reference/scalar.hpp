// The definition of a score and of the reported alignment. Tests hold every fast path to it.
#pragma once

#include <string_view>

#include "kernels/path.hpp"
#include "kernels/scoring.hpp"

namespace seqshoal::reference {

int score(const Scoring& scoring, std::string_view query, std::string_view subject);
/// Keeps the whole matrix. A local alignment that scores 0 is empty.
Path align(const Scoring& scoring, std::string_view query, std::string_view subject);

}  // namespace seqshoal::reference
