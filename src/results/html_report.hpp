#pragma once

#include "src/results/summary.hpp"

namespace seqshoal {

/// A whole page, without scripts or links to other files.
std::string html_report(const std::string& title, const Summary& summary);

}  // namespace seqshoal
