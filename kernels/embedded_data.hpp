#pragma once

#include <string_view>

namespace seqshoal {

/// The content of a file of kernels/data, or nothing if there is none of that name.
std::string_view embedded_file(std::string_view name);

}  // namespace seqshoal
