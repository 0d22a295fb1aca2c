// Turns a group kernel into a whole program: the standard options, MPI, resume, progress and an HDF5 table.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "seqshoal/run.hpp"

namespace seqshoal {

/// A numeric member of the kernel's Record, stored as the dataset /records/NAME.
struct Column {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating_point };

  template <class Record, class Value>
  Column(std::string column_name, Value Record::*member) : name(std::move(column_name)), bytes(sizeof(Value)) {
    static_assert(std::is_arithmetic_v<Value> && sizeof(Value) <= 8, "seqshoal: a column must be a plain number");
    const Record record{};
    offset = reinterpret_cast<const char*>(&(record.*member)) - reinterpret_cast<const char*>(&record);
    if (std::is_signed_v<Value>) kind = std::is_floating_point_v<Value> ? Kind::floating_point : Kind::signed_integer;
  }

  std::string name;
  std::size_t bytes, offset = 0;
  Kind kind = Kind::unsigned_integer;
};

/// An option `--NAME VALUE` of the program. The kernel finds it in its Parameters under NAME.
struct Option {
  std::string name;
  std::string help{};
  std::optional<std::string> default_value{};  ///< without one the option is required
  bool is_file = false;                        ///< rank 0 reads the file, and the kernel gets its content
};

struct Program {
  std::string name;
  std::string description{};
  std::vector<Column> columns{};
  std::vector<Option> options{};
  Letters letters = Letters::biological;
  bool equal_lengths = false;  ///< every tile holds sequences of one length
  bool takes_queries = false;  ///< adds the option --query
};

namespace detail {
int run_program(int argc, char** argv, const Program& program, const KernelType& kernel);
}

/// Call it from main() and return its exit status.
template <class Kernel>
int run_program(int argc, char** argv, const Program& program) {
  return detail::run_program(argc, argv, program, detail::kernel_type<Kernel>());
}

}  // namespace seqshoal
