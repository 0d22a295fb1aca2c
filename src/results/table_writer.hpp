// Writes tables row by row, in memory that does not grow with them.
#pragma once

#include <optional>
#include <vector>

#include "src/base/files.hpp"
#include "src/results/table.hpp"

namespace seqshoal {

struct DatasetPlace {
  const hdf5::H5File& file;
  hid_t group;
  std::string name;
};

/// A checksummed 1-D dataset that grows a chunk at a time.
class DatasetWriter {
 public:
  DatasetWriter(DatasetPlace place, hid_t type);

  /// The bytes of rows, cut anywhere.
  void append(std::string_view bytes) {
    if (bytes.size() >= chunk_.size() - used_) return append_across_chunks(bytes);
    bytes.copy(chunk_.data() + used_, bytes.size());
    used_ += bytes.size();
  }
  template <class Number>
  void append_number(Number value) {
    append({reinterpret_cast<const char*>(&value), sizeof(value)});
  }
  std::uint64_t bytes() const { return written_rows_ * row_bytes_ + used_; }
  void close();

 private:
  void append_across_chunks(std::string_view bytes);
  void create(hsize_t chunk_rows);
  void write_chunk();

  DatasetPlace place_;
  hid_t type_;
  std::size_t row_bytes_, used_ = 0;
  std::vector<char> chunk_;
  hsize_t written_rows_ = 0;
  hdf5::Handle dataset_;
};

/// Text as wide as its longest value. That is known last, so the values wait in memory, and then in a nameless file.
class TextColumnWriter {
 public:
  explicit TextColumnWriter(DatasetPlace place) : place_(std::move(place)) {}

  void append(std::string_view text);
  void close();

 private:
  void spill();

  DatasetPlace place_;
  std::size_t width_ = 1;
  std::string waiting_;  // each value ends in a zero byte
  std::optional<File> spilled_;
  std::vector<std::size_t> spill_sizes_;
};

class TableWriter {
 public:
  /// Only the names and types of `sample_row` matter.
  template <class Row>
  TableWriter(const hdf5::H5File& file, const char* name, Row sample_row) : TableWriter(file, name) {
    sample_row([this]<class Value>(const std::string& column, const Value& value) {
      if constexpr (std::is_arithmetic_v<Value>) {
        declare(column, hdf5::native_type<Value>());
      } else if constexpr (std::is_enum_v<Value>) {
        declare(column, hdf5::native_type<std::underlying_type_t<Value>>());
      } else if constexpr (std::is_same_v<Value, RawNumber>) {
        declare(column, value.type);
      } else if constexpr (std::is_same_v<Value, Ragged>) {
        declare(column, H5T_NATIVE_UINT8);
        declare(column + "_end", H5T_NATIVE_UINT64);
      } else {
        texts_.emplace_back(DatasetPlace{file_, group_, column});
      }
    });
  }

  template <class Row>
  void add(Row row) {
    DatasetWriter* dataset = datasets_.data();
    TextColumnWriter* text = texts_.data();
    row([&]<class Value>(const auto& /*column*/, const Value& value) {
      if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
        dataset++->append_number(value);
      } else if constexpr (std::is_same_v<Value, RawNumber>) {
        dataset++->append(value.bytes);
      } else if constexpr (std::is_same_v<Value, Ragged>) {
        dataset[0].append(value.bytes);
        dataset[1].append_number(dataset[0].bytes());
        dataset += 2;
      } else {
        text++->append(value);
      }
    });
    ++rows_;
  }
  void close();

 private:
  TableWriter(const hdf5::H5File& file, const char* name);
  void declare(const std::string& column, hid_t type) {
    datasets_.emplace_back(DatasetPlace{file_, group_, column}, type);
  }

  const hdf5::H5File& file_;
  hdf5::Handle group_;
  std::vector<DatasetWriter> datasets_;
  std::vector<TextColumnWriter> texts_;
  std::uint64_t rows_ = 0;
};

}  // namespace seqshoal
