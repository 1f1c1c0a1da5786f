#include "server/tune/expression.h"

#include "protocol/failure.h"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

namespace clscope::tuning {
namespace {

/// Wide enough that one operation on two Numbers cannot overflow it.
using Wide = __int128_t;
constexpr Wide undefined = Wide(1) << 100;

struct Operation {
  std::string_view name;
  int precedence;
  Wide (*apply)(Wide, Wide);
};

Wide quotientUp(Wide a, Wide b) { return b > 0 && a >= 0 ? (a + b - 1) / b : undefined; }

// Where one spelling starts another, the longer comes first.
constexpr Operation operators[] = {
    {"||", 1, [](Wide a, Wide b) -> Wide { return a || b; }},
    {"&&", 2, [](Wide a, Wide b) -> Wide { return a && b; }},
    {"|", 3, [](Wide a, Wide b) { return a | b; }},
    {"^", 4, [](Wide a, Wide b) { return a ^ b; }},
    {"&", 5, [](Wide a, Wide b) { return a & b; }},
    {"==", 6, [](Wide a, Wide b) -> Wide { return a == b; }},
    {"!=", 6, [](Wide a, Wide b) -> Wide { return a != b; }},
    {"<<", 8, [](Wide a, Wide b) { return b >= 0 && b < 63 ? a * (Wide(1) << b) : undefined; }},
    {">>", 8, [](Wide a, Wide b) { return b >= 0 && b < 64 ? a >> b : undefined; }},
    {"<=", 7, [](Wide a, Wide b) -> Wide { return a <= b; }},
    {">=", 7, [](Wide a, Wide b) -> Wide { return a >= b; }},
    {"<", 7, [](Wide a, Wide b) -> Wide { return a < b; }},
    {">", 7, [](Wide a, Wide b) -> Wide { return a > b; }},
    {"+", 9, [](Wide a, Wide b) { return a + b; }},
    {"-", 9, [](Wide a, Wide b) { return a - b; }},
    {"*", 10, [](Wide a, Wide b) { return a * b; }},
    {"/", 10, [](Wide a, Wide b) { return b ? a / b : undefined; }},
    {"%", 10, [](Wide a, Wide b) { return b ? a % b : undefined; }}};

constexpr Operation functions[] = {{"min", 0, [](Wide a, Wide b) { return std::min(a, b); }},
                                   {"max", 0, [](Wide a, Wide b) { return std::max(a, b); }},
                                   {"ceil_div", 0, quotientUp},
                                   {"round_up", 0, [](Wide a, Wide b) {
                                      return b > 0 && a >= 0 ? quotientUp(a, b) * b : undefined;
                                    }}};

Number narrowed(Wide value) { return value == int64_t(value) ? Number(value) : std::nullopt; }

Number applied(const Operation& operation, Number a, Number b) {
  if (a && operation.name == (*a ? "||" : "&&"))
    return *a != 0;
  return a && b ? narrowed(operation.apply(*a, *b)) : std::nullopt;
}

class Evaluator {
public:
  Evaluator(const std::string& text, const std::function<Number(const std::string&)>& lookUp)
      : text_(text), rest_(text), lookUp_(lookUp) {}

  Number whole() {
    // This bounds the depth of recursion.
    if (text_.size() > 1000)
      expected("at most 1000 characters");
    Number value = conditional();
    if (skipSpace(); !rest_.empty())
      expected("an operator");
    return value;
  }

private:
  Number conditional() {
    Number condition = binary(1);
    if (!take("?"))
      return condition;
    Number yes = conditional();
    require(":");
    Number no = conditional();
    return !condition ? condition : *condition ? yes : no;
  }

  Number binary(int lowest) {
    for (Number value = operand();;) {
      skipSpace();
      const auto* next =
          std::ranges::find_if(operators, [&](auto& o) { return rest_.starts_with(o.name); });
      if (next == std::end(operators) || next->precedence < lowest)
        return value;
      take(next->name);
      value = applied(*next, value, binary(next->precedence + 1));
    }
  }

  Number operand() {
    if (bool negate = take("-"); negate || take("!")) {
      Number value = operand();
      return value ? narrowed(negate ? -Wide(*value) : !*value) : value;
    }
    if (take("(")) {
      Number value = conditional();
      require(")");
      return value;
    }
    std::string word(rest_.begin(), std::ranges::find_if_not(rest_, [](unsigned char c) {
                       return std::isalnum(c) || c == '_';
                     }));
    Number literal = integerOf(word);
    if (word.empty() || (std::isdigit(word[0]) && !literal))
      expected("a name or a whole number");
    take(word);
    const auto* function = std::ranges::find(functions, word, &Operation::name);
    if (function == std::end(functions) || !take("("))
      return literal ? literal : lookUp_(word);
    Number first = conditional();
    require(",");
    Number second = conditional();
    require(")");
    return applied(*function, first, second);
  }

  void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(std::string_view token) {
    skipSpace();
    bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void require(std::string_view token) {
    if (!take(token))
      expected(fmt::format("\"{}\"", token));
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail(Blame::input, "read the expression",
         fmt::format("\"{:.80}\" needs {} at {}", text_, what,
                     rest_.empty() ? "its end" : fmt::format("\"{:.20}\"", rest_)),
         "Use whole numbers, names, C's operators, min, max, ceil_div and round_up.");
  }

  const std::string& text_;
  std::string_view rest_;
  const std::function<Number(const std::string&)>& lookUp_;
};

} // namespace

Number evaluate(const std::string& text, const std::function<Number(const std::string&)>& lookUp) {
  return Evaluator(text, lookUp).whole();
}

std::vector<std::string> splitList(const std::string& text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (char c : text) {
    depth += (c == '(') - (c == ')');
    if (c == ',' && depth == 0)
      parts.emplace_back();
    else
      parts.back() += c;
  }
  for (std::string& part : parts)
    boost::trim(part);
  return parts;
}

Number integerOf(const std::string& text) {
  char* end = nullptr;
  errno = 0;
  int64_t value = std::strtoll(text.c_str(), &end, 0);
  bool whole = end != text.c_str() && end[std::strspn(end, "uUlL")] == '\0';
  return whole && errno == 0 ? Number(value) : std::nullopt;
}

} // namespace clscope::tuning
