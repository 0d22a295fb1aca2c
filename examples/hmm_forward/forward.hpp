// The forward algorithm, for both processors. With the number of states known, its vectors stay in registers.
#pragma once

#include <cmath>
#include <seqshoal/sequences.hpp>

#include "model.hpp"

#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

/// A model padded with states that are never entered.
template <int states>
struct Chain {
  explicit Chain(const Model& model) {
    for (std::size_t from = 0; from < model.start.size(); ++from) {
      start[from] = model.start[from];
      for (std::size_t to = 0; to < model.start.size(); ++to) transitions[from][to] = model.transitions[from][to];
    }
  }

  double start[states]{}, transitions[states][states]{};
};

/// A row for each letter from A to Z, and a last one for all other bytes. What the model lacks counts as unobserved.
template <int states>
struct Emissions {
  static constexpr unsigned rows = 27;
  static constexpr unsigned stride = states + 1;  // odd, so that the rows start in different banks of shared memory

  explicit Emissions(const Model& model) {
    for (unsigned row = 0; row < rows; ++row) {
      const std::size_t letter = model.letters.find(static_cast<char>('A' + row));
      for (std::size_t state = 0; state < model.start.size(); ++state) {
        table[row * stride + state] = letter == std::string::npos ? 1 : model.emissions[state][letter];
      }
    }
  }

  SEQSHOAL_HOST_DEVICE static const double* row_of(const double* table, char letter) {
    const unsigned row = letter - 'A';
    return table + (row < rows ? row : rows - 1) * stride;
  }

  double table[rows * stride]{};
};

template <int states>
class Forward {
 public:
  SEQSHOAL_HOST_DEVICE Forward(const Chain<states>& chain, const double* emissions)
      : chain_(chain), emissions_(emissions) {
    UNROLL
    for (int state = 0; state < states; ++state) entering_[state] = chain.start[state];
  }

  SEQSHOAL_HOST_DEVICE void add(char letter) {
    const double* emitted = Emissions<states>::row_of(emissions_, letter);
    double here[states];
    UNROLL
    for (int state = 0; state < states; ++state) here[state] = entering_[state] * emitted[state];
    likelihood_ = 0;
    UNROLL
    for (int state = 0; state < states; ++state) likelihood_ += here[state];
    UNROLL
    for (int to = 0; to < states; ++to) {
      double sum = here[0] * chain_.transitions[0][to];
      for (int from = 1; from < states; ++from) sum += here[from] * chain_.transitions[from][to];
      entering_[to] = sum;
    }
    // Scaling by a power of two is exact, and needs neither a division nor a logarithm for each letter.
    for (; likelihood_ < 1 / scale && likelihood_ > 0; likelihood_ *= scale, ++scalings_) {
      UNROLL
      for (int state = 0; state < states; ++state) entering_[state] *= scale;
    }
  }

  /// Minus infinity for an impossible sequence.
  SEQSHOAL_HOST_DEVICE double log_likelihood() const { return std::log(likelihood_) - scalings_ * std::log(scale); }

 private:
  static constexpr double scale = 0x1p200;

  const Chain<states>& chain_;
  const double* emissions_;
  double entering_[states], likelihood_ = 1, scalings_ = 0;
};
