// One pair at a time.
#pragma once

#include "kernels/cpu/cpu_backend.hpp"

namespace seqshoal::cpu {

/// score(), shared among the threads: for a pair in which both sequences are long.
int score_on_threads(const Scoring& scoring, Codes query, std::string_view subject, Cpu& cpu);

}  // namespace seqshoal::cpu
