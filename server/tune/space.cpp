#include "server/tune/space.h"

#include "server/launch/limits.h"

#include <fmt/format.h>

#include <bit>
#include <regex>

namespace clscope::tuning {
namespace {

constexpr std::array<std::string_view, 3> localNames = {"local_x", "local_y", "local_z"};
constexpr uint64_t mostCombinations = 1'000'000;

/// 3 for any other name.
size_t dimensionOf(const std::string& name) {
  return std::ranges::find(localNames, name) - localNames.begin();
}

std::string textOf(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dumpJson(value);
}

[[noreturn]] void refuse(std::string cause, std::string fix) {
  fail(Blame::input, "read the sweep", std::move(cause), std::move(fix));
}

/// Round sizes where the range has enough of them, and otherwise whatever divides it.
std::set<uint64_t> sizesDividing(uint64_t global, uint64_t limit) {
  std::set<uint64_t> all, round;
  for (uint64_t size = 1; size <= std::min(global, limit); ++size) {
    if (global % size != 0)
      continue;
    all.insert(size);
    if (std::has_single_bit(size) || (size % 32 == 0 && std::has_single_bit(size / 3)))
      round.insert(size);
  }
  return round.contains(32) ? round : all;
}

} // namespace

Space::Space(const TuneRequest& request, Launch base,
             const std::map<std::string, MacroValue>& macros)
    : request_(request), base_(std::move(base)) {
  for (const auto& [name, value] : base_.args)
    constants_[name] = integerOf(textOf(value));
  for (const auto& [name, value] : macros)
    constants_[name] = integerOf(value);
  std::erase_if(constants_, [](const auto& constant) { return !constant.second; });

  for (const auto& [name, values] : request.sweep)
    if (dimensionOf(name) == 3)
      addAxis(name, values);
  macroAxes_ = axes_.size();
  for (const auto& [name, values] : request.sweep)
    if (dimensionOf(name) < 3)
      addAxis(name, values);

  // Plain numbers are no formula: they give the reference's size, as in a run file.
  static const std::regex plain(R"(\s*\d+(\s*[,x]\s*\d+)*\s*)");
  for (auto [formula, sizes] : {std::pair{&request_.globalFormula, &base_.global},
                                {&request_.localFormula, &base_.local}}) {
    if (!*formula || !std::regex_match(**formula, plain))
      continue;
    std::ranges::replace(**formula, 'x', ',');
    *sizes = sizesOf(**formula, {}, nullptr);
    formula->reset();
  }
  if (request_.localFormula && axes_.size() > macroAxes_)
    refuse("the local size is both swept and given by a formula", "Leave one of them out.");
  guessesLocal_ = !request_.localFormula && axes_.size() == macroAxes_ &&
                  (axes_.empty() || base_.local.empty());

  bool found = false;
  forEachPoint([&](const Point& point) {
    reference_ = point;
    return !(found = allowed(point));
  });
  if (!found)
    refuse("no variant satisfies the constraints", "Loosen a --constraint, or sweep other values.");
}

void Space::addAxis(const std::string& name, const Json& values) {
  static const std::regex identifier(R"([A-Za-z_]\w*)");
  if (!std::regex_match(name, identifier))
    refuse(fmt::format("\"{}\" is not the name of a macro", name), "Write --sweep NAME=1,2,4.");
  std::vector<std::string> given;
  if (values.is_array())
    std::ranges::transform(values, std::back_inserter(given), textOf);
  else
    given = splitList(textOf(values));
  if (given.empty() || given.size() > 10'000)
    refuse(fmt::format("{} has {} values", name, given.size()), "Give from 1 to 10000.");
  TuningAxis& axis = axes_.emplace_back(name);
  for (const std::string& value : given) {
    if (value.empty() || value.find_first_of("\r\n") != value.npos || value.ends_with('\\') ||
        (dimensionOf(name) < 3 && integerOf(value).value_or(0) < 1))
      refuse(fmt::format("\"{}\" cannot be a value of {}", value, name),
             fmt::format("Write --sweep {}=1,2,4.", name));
    if (!std::ranges::contains(axis.values, value))
      axis.values.push_back(value);
  }
}

uint64_t Space::combinations() const {
  std::vector<uint64_t> lengths;
  for (const TuningAxis& axis : axes_)
    lengths.push_back(axis.values.size());
  return productOf(lengths);
}

void Space::forEachPoint(const std::function<bool(const Point&)>& visit) const {
  if (combinations() > mostCombinations)
    refuse(fmt::format("the sweep spans {} variants, and the limit is {}", combinations(),
                       mostCombinations),
           "Sweep fewer values, or fix the work-group size with --local.");
  for (Point point(axes_.size()); visit(point);) {
    size_t axis = point.size();
    while (axis > 0 && ++point[axis - 1] == axes_[axis - 1].values.size())
      point[--axis] = 0;
    if (axis == 0)
      return;
  }
}

/// `local` is unset while the local size itself is being worked out.
Number Space::valueOf(const std::string& name, const Point& point,
                      const std::vector<uint64_t>* local) const {
  if (size_t dimension = dimensionOf(name); dimension < 3 && local)
    return local->empty() ? Number() : dimension < local->size() ? (*local)[dimension] : 1;
  for (size_t i = 0; i < point.size(); ++i) {
    if (axes_[i].name != name)
      continue;
    if (Number value = integerOf(axes_[i].values[point[i]]))
      return value;
    refuse(fmt::format("an expression uses {}, whose value {} is not a whole number", name,
                       axes_[i].values[point[i]]),
           "Sweep a number, and choose by it with #if in the source.");
  }
  if (auto found = constants_.find(name); found != constants_.end())
    return found->second;
  refuse(fmt::format("an expression uses {}, which has no value", name),
         "Expressions know swept macros, whole numbers given with -D or --arg, and local_x, "
         "local_y and local_z.");
}

/// A size that is undefined or below 1 becomes 0, which no launch accepts.
std::vector<uint64_t> Space::sizesOf(const std::string& formula, const Point& point,
                                     const std::vector<uint64_t>* local) const {
  std::vector<uint64_t> sizes;
  for (const std::string& part : splitList(formula)) {
    Number size = evaluate(part, [&](auto& name) { return valueOf(name, point, local); });
    sizes.push_back(std::max<int64_t>(size.value_or(0), 0));
  }
  return sizes;
}

std::vector<uint64_t> Space::localAt(const Point& point) const {
  if (request_.localFormula)
    return sizesOf(*request_.localFormula, point, nullptr);
  std::vector<uint64_t> local = base_.local;
  size_t rank =
      request_.globalFormula ? splitList(*request_.globalFormula).size() : base_.global.size();
  for (size_t i = macroAxes_; i < point.size(); ++i) {
    size_t dimension = dimensionOf(axes_[i].name);
    local.resize(std::max({local.size(), rank, dimension + 1}), 1);
    local[dimension] = *integerOf(axes_[i].values[point[i]]);
  }
  return local;
}

bool Space::allowed(const Point& point) const {
  std::vector<uint64_t> local = localAt(point);
  return std::ranges::all_of(request_.constraints, [&](const std::string& constraint) {
    // One that speaks of a local size which is not yet known cannot rule anything out.
    return evaluate(constraint, [&](auto& name) {
             return valueOf(name, point, &local);
           }).value_or(local.empty()) != 0;
  });
}

Variant Space::variantAt(const Point& point) const {
  const Point& values = point.empty() ? reference_ : point;
  Variant variant{.global = base_.global, .local = localAt(values), .position = point};
  for (size_t i = 0; i < macroAxes_; ++i) {
    const std::string& text = axes_[i].values[values[i]];
    Number number = integerOf(text);
    variant.defines[axes_[i].name] =
        number && std::to_string(*number) == text ? Json(*number) : Json(text);
  }
  if (request_.globalFormula)
    variant.global = sizesOf(*request_.globalFormula, values, &variant.local);
  return variant;
}

/// An argument such as "TILE*TILE" or "n/local_x:zeros" is an expression up to its colon.
Json Space::argumentFor(const Json& given, const Variant& variant) const {
  static const std::regex word(R"(\b[A-Za-z_]\w*)");
  std::string text = textOf(given), head = text.substr(0, text.find(':'));
  bool isExpression =
      given.is_string() && head.find_first_of("@{[") == head.npos &&
      std::any_of(std::sregex_iterator(head.begin(), head.end(), word), {}, [&](auto& match) {
        return variant.defines.contains(match.str()) || dimensionOf(match.str()) < 3 ||
               constants_.contains(match.str());
      });
  if (!isExpression)
    return given;
  const Point& point = variant.position.empty() ? reference_ : variant.position;
  Number value = evaluate(head, [&](auto& name) { return valueOf(name, point, &variant.local); });
  if (!value)
    refuse(fmt::format("\"{}\" has no value", head),
           "It divides by zero, or uses the local size where no --local gives the first one.");
  return std::to_string(*value) + text.substr(head.size());
}

Launch Space::launchOf(const Variant& variant) const {
  Launch launch = base_;
  launch.global = variant.global;
  launch.local = variant.local;
  for (const auto& [name, value] : variant.defines)
    launch.defines[name] = {textOf(value)};
  for (auto& [name, value] : launch.args)
    value = argumentFor(value, variant);
  for (const auto& [name, each] : scaledArguments_)
    if (Number least = integerOf(textOf(launch.args[name])); !variant.local.empty())
      launch.args[name] = std::max<uint64_t>(least.value_or(0), each * productOf(variant.local));
  return launch;
}

Launch Space::referenceLaunch() const {
  Variant variant = variantAt({});
  if (request_.globalFormula && variant.local.empty() && productOf(variant.global) == 0)
    refuse(fmt::format("the global size \"{}\" has no value", *request_.globalFormula),
           "If it uses the local size, list the sizes to try: --sweep local_x=32,64,128.");
  return launchOf(variant);
}

void Space::guessLocalAxes(const Plan& reference) {
  const Device& device = reference.session.device();
  const Launch& launch = reference.launch;
  for (size_t i = 0; i < launch.global.size(); ++i) {
    auto sizes = sizesDividing(launch.global[i],
                               i < device.maxWorkItemSizes.size() ? device.maxWorkItemSizes[i] : 1);
    if (!launch.local.empty())
      sizes.insert(launch.local[i]);
    TuningAxis& axis = axes_.emplace_back(std::string(localNames[i]));
    for (uint64_t size : sizes)
      axis.values.push_back(std::to_string(size));
    if (!launch.local.empty())
      reference_.push_back(std::distance(sizes.begin(), sizes.find(launch.local[i])));
  }
}

void Space::complete(const Plan& reference) {
  const Launch& launch = reference.launch;
  base_.kernel = launch.kernel;
  base_.global = launch.global;
  for (const std::string& name : reference.assumed.arguments)
    base_.args[name] = launch.args.at(name);
  followsRequiredLocal_ = !reference.kernel.requiredLocal.empty() && !request_.localFormula &&
                          axes_.size() == macroAxes_;
  if (followsRequiredLocal_ && axes_.empty())
    refuse(fmt::format("{} requires one work-group size, so there is nothing to tune",
                       reference.kernel.name),
           "Sweep the macros that set it, as in --sweep TILE=8,16,32.");
  guessesLocal_ &= !followsRequiredLocal_;
  if (followsRequiredLocal_)
    base_.local.clear();
  if (guessesLocal_)
    guessLocalAxes(reference);
  for (const Argument& argument : reference.arguments)
    if (argument.kind == ParameterKind::local && !launch.local.empty() &&
        (reference.assumed.arguments.contains(argument.name) ||
         (axes_.size() > macroAxes_ && integerOf(textOf(base_.args[argument.name])))))
      scaledArguments_[argument.name] =
          (argument.count() + productOf(launch.local) - 1) / productOf(launch.local);

  points_ = {reference_.size() == axes_.size() ? reference_ : Point()};
  const Device& device = reference.session.device();
  Launch sizes{.offset = launch.offset};
  forEachPoint([&](const Point& point) {
    if (point == points_[0] || !allowed(point))
      return true;
    Variant variant = variantAt(point);
    sizes.global = variant.global;
    sizes.local = variant.local;
    // The usual reason, checked first since a refusal is slow to make a million of.
    if (productOf(sizes.local) > device.maxWorkGroupSize)
      return true;
    try {
      checkRanges(sizes);
      checkWorkGroup(sizes, {}, device, reference.built, reference.program->input.options.std);
    } catch (const Error&) {
      return true;
    }
    points_.push_back(point);
    return true;
  });
}

} // namespace clscope::tuning
