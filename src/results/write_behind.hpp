#pragma once

#include <fcntl.h>

#include "src/base/files.hpp"

namespace seqshoal {

/// Sets the disk to work on what is written so far, so that the final sync has little left to wait for.
/// That sync also reports any failure.
inline void write_behind(const File& file) { sync_file_range(file.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE); }

}  // namespace seqshoal
