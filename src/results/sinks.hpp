// The outputs of a search.
#pragma once

#include <memory>

#include "src/results/search_record.hpp"
#include "src/results/text_format.hpp"

namespace seqshoal {

/// Whether the name ends in .h5 or .hdf5, in any letter case.
bool is_hdf5_name(const std::string& path);

/// A result file for an HDF5 name, else text in `format`; "-" is standard output.
std::unique_ptr<HitSink> open_sink(const std::string& path, const TextFormat& format, const SearchRecord& record,
                                   SubjectLookup subjects);

}  // namespace seqshoal
