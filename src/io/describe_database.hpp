// What `seqshoal info` says of a packed database.
#pragma once

#include <string>

namespace seqshoal {

/// Lines of text. It checks the whole file first, and throws InputError for a damaged one.
std::string describe_database(const std::string& path);

}  // namespace seqshoal
