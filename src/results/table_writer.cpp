#include "src/results/table_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace seqshoal {
namespace {

constexpr std::size_t waiting_text_bytes = 4 << 20;

}  // namespace

DatasetWriter::DatasetWriter(DatasetPlace place, hid_t type)
    : place_(std::move(place)),
      type_(type),
      row_bytes_(H5Tget_size(type)),
      chunk_(rows_per_chunk(row_bytes_) * row_bytes_) {}

void DatasetWriter::append_across_chunks(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t taken = bytes.copy(chunk_.data() + used_, chunk_.size() - used_);
    bytes.remove_prefix(taken);
    used_ += taken;
    if (used_ == chunk_.size()) write_chunk();
  }
}

void DatasetWriter::create(hsize_t chunk_rows) {
  const hdf5::H5File& file = place_.file;
  const hdf5::Handle layout = file.own(H5Pcreate(H5P_DATASET_CREATE)), access = file.own(H5Pcreate(H5P_DATASET_ACCESS));
  file.check(H5Pset_chunk(layout, 1, &chunk_rows));
  file.check(H5Pset_fletcher32(layout));
  // Each chunk is written once, so a cache would only put off the write and its failure.
  file.check(H5Pset_chunk_cache(access, 0, 0, 1));
  const hsize_t empty = 0, unlimited = H5S_UNLIMITED;
  const hdf5::Handle space = file.own(H5Screate_simple(1, &empty, &unlimited));
  dataset_ = file.own(H5Dcreate2(place_.group, place_.name.c_str(), type_, space, H5P_DEFAULT, layout, access));
}

void DatasetWriter::write_chunk() {
  const hdf5::H5File& file = place_.file;
  const hsize_t rows = used_ / row_bytes_, total = written_rows_ + rows;
  // Made this late, a short dataset has a chunk of its own size.
  if (written_rows_ == 0) create(std::max<hsize_t>(rows, 1));
  if (rows == 0) return;
  file.check(H5Dset_extent(dataset_, &total));
  const hdf5::Handle stored = file.own(H5Dget_space(dataset_));
  file.check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, &written_rows_, nullptr, &rows, nullptr));
  file.check(
      H5Dwrite(dataset_, type_, file.own(H5Screate_simple(1, &rows, nullptr)), stored, H5P_DEFAULT, chunk_.data()));
  written_rows_ = total;
  used_ = 0;
}

void DatasetWriter::close() {
  write_chunk();
  place_.file.close(dataset_);
}

void TextColumnWriter::append(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  width_ = std::max(width_, text.size());
  waiting_ += text;
  waiting_ += '\0';
  if (waiting_.size() >= waiting_text_bytes) spill();
}

void TextColumnWriter::spill() {
  if (!spilled_) {
    // Beside the output, as the temporary folder of a cluster node is often its memory.
    spilled_.emplace(fmt::format("{}.{}", place_.file.path(), getpid()), O_RDWR | O_CREAT | O_EXCL);
    std::filesystem::remove(spilled_->path());
  }
  spilled_->write(waiting_);
  spill_sizes_.push_back(waiting_.size());
  waiting_.clear();
}

void TextColumnWriter::close() {
  const hdf5::H5File& file = place_.file;
  const hdf5::Handle type = file.own(H5Tcopy(H5T_C_S1));
  file.check(H5Tset_size(type, width_));
  file.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  file.check(H5Tset_cset(type, H5T_CSET_UTF8));
  DatasetWriter dataset(place_, type);
  const std::string padding(width_, '\0');
  const auto write = [&](const std::string& values) {
    for (std::size_t at = 0; at < values.size();) {
      const std::string_view value(values.c_str() + at);
      dataset.append(value);
      dataset.append(std::string_view(padding).substr(value.size()));
      at += value.size() + 1;
    }
  };
  std::string values;
  std::uint64_t offset = 0;
  for (const std::size_t size : spill_sizes_) {
    values.resize(size);
    offset += spilled_->read_at(offset, values.data(), size);
    write(values);
  }
  write(waiting_);
  dataset.close();
  spilled_.reset();
}

TableWriter::TableWriter(const hdf5::H5File& file, const char* name)
    : file_(file), group_(file.own(H5Gcreate2(file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT))) {}

void TableWriter::close() {
  for (DatasetWriter& dataset : datasets_) dataset.close();
  for (TextColumnWriter& text : texts_) text.close();
  file_.write_number(group_, "rows", rows_);
  file_.close(group_);
}

}  // namespace seqshoal
