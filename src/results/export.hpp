#pragma once

#include "src/results/text_format.hpp"

namespace seqshoal {

/// Writes a result file's hits as text, byte for byte as the search would have; "-" is standard output.
/// Throws InputError for a damaged file, and for a format that needs alignments where there are none.
void export_results(const std::string& results_path, const std::string& out_path, const TextFormat& format);

}  // namespace seqshoal
