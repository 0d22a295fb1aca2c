#include "model.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <seqshoal/error.hpp>
#include <sstream>

namespace {

using seqshoal::InputError;

void require(bool condition, const std::string& otherwise) {
  if (!condition) throw InputError(otherwise);
}

std::string read_letters(std::istream& words) {
  std::string letters;
  for (unsigned char typed = 0; words >> typed;) {
    const auto letter = static_cast<char>(std::toupper(typed));
    require(letter >= 'A' && letter <= 'Z', "letters are from A to Z");
    require(letters.find(letter) == std::string::npos, std::string("the letter ") + letter + " comes twice");
    letters += letter;
  }
  require(!letters.empty(), "there are no letters");
  return letters;
}

Model::Row read_probabilities(std::istream& words) {
  Model::Row row;
  for (std::string word; words >> word;) {
    double& value = row.emplace_back();
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    require(error == std::errc() && *end == 0 && value >= 0 && value <= 1,
            "'" + word.substr(0, 40) + "' is not a probability");
  }
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  require(std::abs(sum - 1) < 0.011, "the probabilities add up to " + std::to_string(sum) + ", not 1");
  return row;
}

Model::Row read_row(std::istream& words, std::size_t size, const std::string& unit) {
  Model::Row row = read_probabilities(words);
  require(row.size() == size, "expected one number per " + unit + ", " + std::to_string(size) + ", but found " +
                                  std::to_string(row.size()));
  return row;
}

void read_line(std::istream& words, Model& model) {
  std::string keyword;
  if (!(words >> keyword)) return;
  if (model.letters.empty()) {
    require(keyword == "letters", "expected `letters`");
    model.letters = read_letters(words);
  } else if (model.start.empty()) {
    require(keyword == "start", "expected `start`");
    model.start = read_probabilities(words);
    require(model.start.size() <= max_states, "a model has at most " + std::to_string(max_states) + " states");
  } else if (keyword == "transition") {
    model.transitions.push_back(read_row(words, model.start.size(), "state"));
  } else {
    require(keyword == "emission", "expected `transition` or `emission`");
    model.emissions.push_back(read_row(words, model.letters.size(), "letter"));
  }
}

}  // namespace

Model parse_model(const std::string& text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::istringstream lines(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  Model model;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    try {
      std::istringstream words(line.substr(0, line.find('#')));
      read_line(words, model);
    } catch (const InputError& error) {
      throw InputError("the --model file, line " + std::to_string(number) + ": " + error.what());
    }
  }
  require(!model.start.empty(), "the --model file has no `start` line");
  require(model.transitions.size() == model.start.size() && model.emissions.size() == model.start.size(),
          "the --model file needs one `transition` and one `emission` line for each of its " +
              std::to_string(model.start.size()) + " states");
  return model;
}
