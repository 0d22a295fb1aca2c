#include "src/cli/arguments.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <numeric>
#include <sstream>
#include <utility>

#include "seqshoal/error.hpp"
#include "src/cli/blast_options.hpp"
#include "src/cli/console.hpp"

namespace seqshoal::cli {
namespace {

namespace po = boost::program_options;

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)}));
    }
  }
  return row.back();
}

/// BLAST writes long options with one dash, and with underscores.
std::pair<std::string, std::string> long_option(const std::string& word, const po::options_description& known) {
  const std::size_t dashes = word.starts_with("--") ? 2 : 1, equals = word.find('=');
  std::string name = word.size() > 2 && word[0] == '-' ? word.substr(dashes, equals - dashes) : "";
  if (name.size() < 2 || std::isalpha(static_cast<unsigned char>(name[0])) == 0) return {};
  if (dashes == 1 && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-") != std::string::npos) return {};
  if (known.find_nothrow(name, false) == nullptr) name = our_name_for(name);
  if (known.find_nothrow(name, false) != nullptr)
    return {name, equals == std::string::npos ? "" : word.substr(equals + 1)};
  Words names;
  for (const auto& option : known.options()) names.push_back(option->long_name());
  const std::string advice = known.find_nothrow("outfmt", false) != nullptr ? advice_for_blast_option(name) : "";
  throw InputError(fmt::format("there is no option {}; {}", word.substr(0, equals),
                               advice.empty() ? "the nearest is --" + nearest(name, names) : advice));
}

template <class T>
std::optional<T> parse_number(const Arguments& arguments, const std::string& name, const char* what) {
  if (!arguments.has(name)) return std::nullopt;
  const std::string text = arguments.text(name);
  T value{};
  const auto [end, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), text.data() + text.size(), value);
  if (error == std::errc::result_out_of_range) throw InputError(fmt::format("--{}: {} is out of range", name, text));
  if (error != std::errc() || end != text.data() + text.size())
    throw InputError(fmt::format("--{} takes {}, not '{}'", name, what, text));
  return value;
}

}  // namespace

std::string nearest(const std::string& word, const Words& candidates) {
  const auto distance = [&](const std::string& other) {
    return other.starts_with(word) ? 0 : edit_distance(word, other);
  };
  return *std::min_element(candidates.begin(), candidates.end(),
                           [&](auto& a, auto& b) { return distance(a) < distance(b); });
}

Arguments::Arguments(std::string usage, std::string example) : usage_(std::move(usage)), example_(std::move(example)) {
  section("Options");
  flag("help,h", "show this text");
}

void Arguments::section(const std::string& heading) { sections_.emplace_back(heading, 110); }
void Arguments::flag(const char* name, const char* help) { sections_.back().add_options()(name, help); }
void Arguments::value(const char* name, const char* placeholder, const char* help) {
  sections_.back().add_options()(name, po::value<std::string>()->value_name(placeholder), help);
}
void Arguments::values(const char* name, const char* placeholder, const char* help) {
  sections_.back().add_options()(name, po::value<Words>()->value_name(placeholder), help);
}

bool Arguments::parse(const Words& words, std::size_t most_operands) {
  po::options_description all(110);
  for (const auto& options : sections_) all.add(options);
  try {
    // No abbreviations: a later option could make one ambiguous.
    const auto parsed = po::command_line_parser(words)
                            .options(all)
                            .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
                            .extra_parser([&](const std::string& word) { return long_option(word, all); })
                            .run();
    po::store(parsed, found_);
    operands_ = po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
  if (has("help")) {
    std::ostringstream options;
    options << all;
    print(fmt::format("{}\n{}\nExample:\n  {}\n", usage_, options.str(), example_));
    return false;
  }
  if (operands_.size() > most_operands)
    throw InputError(
        fmt::format("'{}' belongs to no option; a value with blanks needs quotes", operands_[most_operands]));
  return true;
}

std::string Arguments::text(const std::string& name, const std::string& absent) const {
  return has(name) ? found_[name].as<std::string>() : absent;
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) throw InputError(fmt::format("--{} is missing, as in: {}", name, example_));
  return text(name);
}

Words Arguments::texts(const std::string& name) const { return has(name) ? found_[name].as<Words>() : Words{}; }
std::optional<int> Arguments::integer(const std::string& name) const {
  return parse_number<int>(*this, name, "a whole number");
}
std::optional<double> Arguments::number(const std::string& name) const {
  return parse_number<double>(*this, name, "a number");
}

std::optional<int> Arguments::integer(const std::string& name, int low, int high) const {
  const std::optional<int> value = integer(name);
  if (value && (*value < low || *value > high))
    throw InputError(fmt::format("--{} takes {} to {}, not {}", name, low, high, *value));
  return value;
}

std::size_t Arguments::choice(const std::string& name, const std::vector<std::string_view>& choices) const {
  const std::string given = text(name, std::string(choices[0]));
  const auto found =
      std::find_if(choices.begin(), choices.end(), [&](auto choice) { return boost::iequals(choice, given); });
  if (found == choices.end())
    throw InputError(fmt::format("--{} takes one of {}, not '{}'", name, fmt::join(choices, ", "), given));
  return found - choices.begin();
}

}  // namespace seqshoal::cli
