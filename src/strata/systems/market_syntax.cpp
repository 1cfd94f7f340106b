#include "strata/systems/market_syntax.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "strata/core/error.hpp"

namespace strata::market {
namespace {

constexpr Count largest_whole = Count{1} << 53U;

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
bool ends_word(char letter) { return is_blank(letter) || letter == '\n' || letter == '%'; }

/// Returns the word cut short and made safe to show on a terminal.
std::string shown(std::string_view word) {
  constexpr std::size_t most = 40;
  std::string text(word.substr(0, most));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return word.size() > most ? text + "..." : text;
}

/// Reads the words of lines that each end in a newline.
class Cursor {
 public:
  explicit Cursor(std::string_view text)
      : at_(std::to_address(text.begin())), end_(std::to_address(text.end())) {}

  [[nodiscard]] bool done() const { return at_ == end_; }

  /// Skips blanks, and returns true if the line has no more words.
  bool line_is_over() {
    while (is_blank(*at_)) ++at_;
    return *at_ == '\n' || *at_ == '%';
  }

  void next_line(const char* holds) {
    if (!line_is_over()) throw InputError("'{}' is one word too many; {}", shown(word()), holds);
    at_ = (*at_ == '\n' ? at_ : static_cast<const char*>(std::memchr(at_, '\n', end_ - at_))) + 1;
  }

  double number(const char* what) {
    require_word(what);
    double value = 0;
    const auto [stop, error] = std::from_chars(at_, end_, value);
    if (error != std::errc() || !ends_word(*stop) || !std::isfinite(value)) {
      return unusual_number(what);
    }
    at_ = stop;
    return value;
  }

  Count whole(const char* what, Count least, Count most) {
    require_word(what);
    const char* const start = at_;
    Count value = 0;
    for (; *at_ >= '0' && *at_ <= '9' && value <= largest_whole; ++at_) {
      value = 10 * value + (*at_ - '0');
    }
    if (ends_word(*at_) && value >= least && value <= most) return value;
    at_ = start;
    const std::string text = shown(word());
    const double number = unusual_number(what);
    if (number != std::floor(number) || number < static_cast<double>(least) ||
        number > static_cast<double>(most)) {
      throw InputError("{} is {}, but it must be a whole number from {} to {}", what, text, least,
                       most);
    }
    return static_cast<Count>(number);
  }

 private:
  [[nodiscard]] std::string_view word() const { return {at_, std::find_if(at_, end_, ends_word)}; }

  void require_word(const char* what) {
    if (line_is_over()) throw InputError("the line ends where {} should be", what);
  }

  /// Reads a number that the fast path refused: one with a plus sign or Fortran's exponent, or one
  /// that is too small for a double. Throws if the word is not a finite number.
  double unusual_number(const char* what) {
    const std::string_view original = word();
    std::string text(original);
    std::ranges::replace_if(text, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
    char* stop = nullptr;
    const double value = std::strtod(text.c_str(), &stop);
    if (stop != text.c_str() + text.size() || text.find_first_of("xX") != std::string::npos) {
      throw InputError("{} is '{}', which is not a number{}", what, shown(original),
                       text.find(',') != std::string::npos
                           ? "; write decimal points, and spaces between numbers"
                           : "");
    }
    if (!std::isfinite(value)) {
      throw InputError("{} is '{}', which is not a finite double", what, shown(original));
    }
    at_ += original.size();
    return value;
  }

  const char* at_;
  const char* end_;
};

/// Reads the banner's next word, and returns its index in `known`. Throws if it is not there.
std::size_t keyword(std::istream& banner, const char* what,
                    std::initializer_list<std::string_view> known) {
  std::string word;
  banner >> word;
  const auto* const found = std::ranges::find(known, word);
  if (found != known.end()) return found - known.begin();
  throw InputError("the banner {}; it must be one of {}",
                   word.empty() ? fmt::format("lacks its {}", what)
                                : fmt::format("has the {} '{}'", what, shown(word)),
                   fmt::join(known.begin(), known.end(), ", "));
}

/// Returns how many entries an array stores before this column.
Count entries_before(const Header& header, Count column) {
  if (header.symmetry == Symmetry::general) return column * header.rows;
  const Count height = header.rows - (header.symmetry == Symmetry::skew ? 1 : 0);
  return column * height - column * (column - 1) / 2;
}

Count top_row(const Header& header, Count column) {
  if (header.symmetry == Symmetry::general) return 0;
  return column + (header.symmetry == Symmetry::skew ? 1 : 0);
}

}  // namespace

void parse_banner(std::string_view line, Header& header) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  if (line.find('\0') != std::string_view::npos) {
    throw InputError(
        "this is not plain text; save it as UTF-8, or unpack it if it is neither gzip nor tar");
  }
  if (const std::size_t at = line.find('\r');
      line.find_first_not_of(" \t\r\n", at) != std::string_view::npos) {
    throw InputError("lines end in a carriage return alone; save the file with LF or CRLF");
  }
  std::string lower(line.substr(std::min(line.find_first_not_of(" \t%"), line.size())));
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  std::istringstream banner(lower);
  std::string word;
  if (banner >> word; word != "matrixmarket") {
    throw InputError(
        "a Matrix Market file starts with a banner such as '%%MatrixMarket matrix coordinate real "
        "general'");
  }
  header.vector = keyword(banner, "object", {"matrix", "vector"}) == 1;
  header.dense = keyword(banner, "format", {"coordinate", "array"}) == 1;
  const std::size_t field =
      keyword(banner, "field", {"real", "complex", "pattern", "integer", "double"});
  header.field = field < 3 ? static_cast<Field>(field) : Field::real;
  header.symmetry = static_cast<Symmetry>(
      keyword(banner, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  if (banner >> word && !word.starts_with('%')) {
    throw InputError("'{}' is one word too many for a banner", shown(word));
  }
  if (header.dense && header.field == Field::pattern) {
    throw InputError("an array holds values, so it cannot be a pattern");
  }
}

void refuse_extension(std::string_view line) {
  if (!line.starts_with("%%AMGX") && !line.starts_with("%%NVAMG")) return;
  for (const std::string_view word : {"rhs", "solution", "diagonal", "base0"}) {
    if (line.find(word) == std::string_view::npos) continue;
    throw InputError(
        "this is AMGX's form with '{}', which Matrix Market does not have; save the whole matrix "
        "alone, counted from 1, and give vectors with --rhs and --guess",
        word);
  }
}

bool parse_sizes(std::string_view line, Header& header) {
  Cursor cursor(line);
  if (cursor.line_is_over()) return false;
  header.rows = cursor.whole("the number of rows", 0, largest_whole);
  header.columns = header.vector ? 1 : cursor.whole("the number of columns", 0, largest_whole);
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    throw InputError("a matrix with a symmetry is square, but this is {} x {}", header.rows,
                     header.columns);
  }
  if (!header.dense) {
    header.entries = cursor.whole("the number of entries", 0, largest_whole);
  } else if (header.columns > 0 && header.rows > largest_whole / header.columns) {
    throw InputError("an array of {} x {} values is more than a file holds", header.rows,
                     header.columns);
  } else {
    header.entries = entries_before(header, header.columns);
  }
  cursor.next_line(header.dense ? "an array's size line has no count of entries"
                                : "the size line ends with the count of entries");
  return true;
}

void parse_entries(std::string_view text, const Header& header, Piece& piece) {
  piece.entries.clear();
  piece.line_of_entry.clear();
  piece.fault.clear();
  constexpr std::array<const char*, 3> holds{"the banner promises one real value a line",
                                             "the banner promises one complex value a line",
                                             "the banner promises a pattern without values"};
  const char* const line_holds = holds.at(static_cast<std::size_t>(header.field));
  Cursor cursor(text);
  std::uint32_t line = 1;
  try {
    for (; !cursor.done(); ++line) {
      if (cursor.line_is_over()) {
        cursor.next_line(line_holds);
        continue;
      }
      Parsed entry{.row = 0, .column = 0, .value = {.real = 1, .imaginary = 0}};
      if (!header.dense) entry.row = cursor.whole("the row", 1, header.rows) - 1;
      if (!header.dense && !header.vector) {
        entry.column = cursor.whole("the column", 1, header.columns) - 1;
      }
      if (header.field != Field::pattern) entry.value.real = cursor.number("the value");
      if (header.field == Field::complex) {
        entry.value.imaginary = cursor.number("the imaginary part");
      }
      cursor.next_line(line_holds);
      piece.entries.push_back(entry);
      piece.line_of_entry.push_back(line);
    }
  } catch (const InputError& error) {
    piece.fault = error.what();
  }
  piece.lines = line - 1;
}

void place_in_array(const Header& header, Count ordinal, std::vector<Parsed>& entries) {
  Count column = 0;
  for (Count left = header.columns; left > 1; left -= left / 2) {
    if (entries_before(header, column + left / 2) <= ordinal) column += left / 2;
  }
  Count row = top_row(header, column) + ordinal - entries_before(header, column);
  for (Parsed& entry : entries) {
    entry.row = row;
    entry.column = column;
    if (++row == header.rows) row = top_row(header, ++column);
  }
}

}  // namespace strata::market
