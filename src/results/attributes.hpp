// Visitors that let one list of names and values both write and read an object's attributes.
#pragma once

#include "src/io/hdf5.hpp"

namespace seqshoal {

struct AttributeWriter {
  const hdf5::H5File& file;
  hid_t object;

  void operator()(const char* name, const std::string& text) const { file.write_text(object, name, text); }
  template <class Number>
  void operator()(const char* name, const Number& value) const {
    file.write_number(object, name, value);
  }
};

struct AttributeReader {
  const hdf5::H5File& file;
  hid_t object;

  void operator()(const char* name, std::string& text) const { text = file.read_text(object, name); }
  template <class Number>
  void operator()(const char* name, Number& value) const {
    value = file.read_number<Number>(object, name);
  }
};

}  // namespace seqshoal
