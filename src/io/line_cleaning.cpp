#include "src/io/line_cleaning.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/convert.hpp>
#include <cstdint>

namespace seqshoal {
namespace {

enum Kind : std::uint8_t { blank = 1, digit = 2, gap = 4, star = 8, upper = 16, lower = 32, beyond_dna = 64 };

constexpr auto kinds = [] {
  std::array<std::uint8_t, 256> table{};
  for (const char byte : std::string_view(" \t\v\f\x1a")) table[byte] = blank;  // DOS ends files with Ctrl-Z
  for (const char byte : std::string_view("-.~")) table[byte] = gap;
  for (char byte = '0'; byte <= '9'; ++byte) table[byte] = digit;
  table['*'] = star;
  for (char letter = 'A'; letter <= 'Z'; ++letter) {
    const int rarity = std::string_view("ACGTUN").find(letter) == std::string_view::npos ? beyond_dna : 0;
    table[letter] = upper | rarity;
    table[letter - 'A' + 'a'] = lower | rarity;
  }
  return table;
}();

std::uint8_t kind_of(char byte) { return kinds[static_cast<unsigned char>(byte)]; }
bool is_white(char byte) { return kind_of(byte) == blank && byte != '\x1a'; }

/// No-break, thin and zero-width spaces, as web pages have them.
constexpr std::array<std::string_view, 4> wide_blanks = {"\xC2\xA0", "\xE2\x80\x89", "\xE2\x80\x8B", "\xE2\x80\xAF"};

/// 0 if the text starts with anything else.
std::size_t wide_blank_bytes(std::string_view text) {
  for (const std::string_view space : wide_blanks) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

struct Token {
  std::size_t bytes = 0, digits = 0, residues = 0;
  std::uint8_t first_kind = 0, later_kinds = 0;
};

/// Up to the next blank or stranger.
Token copy_token(std::string_view text, char* to) {
  Token token{.first_kind = kind_of(text[0])};
  for (const char byte : text) {
    const std::uint8_t kind = kind_of(byte);
    if (kind <= blank) break;
    to[token.residues] = byte;
    token.residues += kind >= star ? 1 : 0;
    token.digits += kind == digit ? 1 : 0;
    token.later_kinds |= token.bytes++ > 0 ? kind : 0;
  }
  return token;
}

void note_letters(const Token& token, LineShape& shape) {
  const std::uint8_t all = token.first_kind | token.later_kinds;
  if (shape.words + shape.numbers == 0) {
    shape.capitalised = (token.first_kind & upper) != 0 && (token.later_kinds & (upper | lower)) == lower;
  }
  shape.residues += token.residues;
  shape.gaps |= (all & gap) != 0;
  shape.upper |= (all & upper) != 0;
  shape.lower |= (all & lower) != 0;
  shape.beyond_dna |= (all & beyond_dna) != 0;
}

}  // namespace

std::string_view trimmed(std::string_view line) {
  while (!line.empty() && is_white(line.back())) line.remove_suffix(1);
  while (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  while (!line.empty() && is_white(line.front())) line.remove_prefix(1);
  return line;
}

void clean_header(std::string_view text, std::string& header) {
  header = text;
  std::uint8_t bits = 0;
  for (char& byte : header) {
    bits |= byte;
    byte = static_cast<unsigned char>(byte) < ' ' || byte == '\x7f' ? ' ' : byte;
  }
  if (bits >= 0x80) {
    for (const std::string_view space : wide_blanks) boost::replace_all(header, space, " ");
    // Word by word, as a broken character takes the next byte with it, which may be the blank that ends the id.
    std::string valid;
    for (const char *word = header.data(), *const last = word + header.size(); word < last;) {
      const char* const end = std::find(word, last, ' ');
      valid += boost::nowide::utf::convert_string<char>(word, end) + ' ';
      word = end + 1;
    }
    header = valid;
  }
  header.erase(header.find_last_not_of(' ') + 1);
  header.erase(0, header.find_first_not_of(' '));
}

// Arithmetic in place of the table lets the compiler use vectors.
LetterCase copy_letters(std::string_view line, char* to) {
  std::uint8_t farthest = 0, bits = 0;
  for (const char byte : line) {
    farthest = std::max(farthest, static_cast<std::uint8_t>((byte | 0x20) - 'a'));
    bits |= byte;
  }
  if (farthest > 'z' - 'a') return LetterCase::not_only_letters;
  line.copy(to, line.size());
  return (bits & 0x20) != 0 ? LetterCase::some_lower : LetterCase::upper;
}

void to_upper_case(char* residues, std::size_t count) {
  std::transform(residues, residues + count, residues, [](char byte) { return byte >= 'a' ? byte - 0x20 : byte; });
}

std::size_t copy_verbatim(std::string_view line, char* to) {
  return std::remove_copy_if(line.begin(), line.end(), to, is_white) - to;
}

bool LineShape::prose() const {
  if (capitalised && wordy() && words + numbers > 1) return true;
  if (!uneven || !beyond_dna || words < 3) return false;
  return words == short_words || (short_words >= 2 && upper && lower);
}

LineShape copy_biological(std::string_view line, char* to) {
  constexpr std::size_t usual_group = 10;
  LineShape shape;
  std::size_t group = 0, previous = 0;
  for (std::size_t at = 0; at < line.size() && !shape.stranger;) {
    if (kind_of(line[at]) <= blank) {
      const std::size_t bytes = kind_of(line[at]) == blank ? 1 : wide_blank_bytes(line.substr(at));
      if (bytes == 0) shape.stranger = at;
      shape.wide_blanks |= line[at] != ' ' && !is_white(line[at]);
      at += bytes;
      continue;
    }
    const Token token = copy_token(line.substr(at), to + shape.residues);
    note_letters(token, shape);
    const std::size_t width = token.bytes - token.digits;
    if (token.digits > 0) {
      ++shape.numbers;
      // A position may touch a group of residues. In a short word such as "seq2", digits belong to a name.
      if (token.residues > 0 && width < usual_group) shape.stranger = line.find_first_of("0123456789", at);
    }
    at += token.bytes;
    if (width == 0) continue;
    if (shape.words++ == 0) group = previous = width;
    shape.short_words += width <= LineShape::longest_short_word ? 1 : 0;
    shape.uneven |= previous != group || width > group;
    previous = width;
  }
  shape.uneven |= shape.words == 2 && group != 3 && group % 5 != 0;
  return shape;
}

}  // namespace seqshoal
