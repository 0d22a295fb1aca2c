// A discrete hidden Markov model, and its file.
#pragma once

#include <string>
#include <vector>

constexpr int max_states = 16;

struct Model {
  using Row = std::vector<double>;

  std::string letters;  // in upper case
  Row start;
  std::vector<Row> transitions;  // by the state that is left
  std::vector<Row> emissions;    // by state, then as `letters`
};

/// model.txt shows the layout. Throws seqshoal::InputError.
Model parse_model(const std::string& text);
