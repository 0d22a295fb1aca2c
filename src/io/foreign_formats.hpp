// Files that people mistake for FASTA.
#pragma once

#include <string>
#include <string_view>

namespace seqshoal {

/// Throws an InputError with the format's name and a remedy, if a file's first bytes are those of another format.
void refuse_foreign_format(std::string_view start, const std::string& name);

}  // namespace seqshoal
