#include "server/launch/pipeline.h"

#include "server/launch/limits.h"

#include <fmt/format.h>

namespace clscope {
namespace {

constexpr size_t mostSteps = 1000, mostQueues = 64;

[[noreturn]] void refuse(std::string cause, std::string fix) {
  fail(Blame::input, "read the launch", std::move(cause), std::move(fix));
}

bool isShared(const Parameter& parameter) {
  return parameter.kind == ParameterKind::global || parameter.kind == ParameterKind::constant ||
         parameter.kind == ParameterKind::image;
}

void listDesignKernels(Plan& plan) {
  Launch& launch = plan.launch;
  if (launch.kernel && !launch.kernels.empty())
    refuse("the kernels of an FPGA design run together, so none can be chosen",
           "Leave --kernel out.");
  if (launch.kernel)
    launch.kernels = {{*std::exchange(launch.kernel, {})}};
  if (!launch.kernels.empty())
    return;
  for (const Signature& kernel : plan.program->source.kernels)
    if (!kernel.autorun)
      launch.kernels.push_back({kernel.name, kernel.name});
  if (launch.kernels.size() > 1)
    plan.assumed.steps.emplace_back("every kernel at once, each on its own queue;");
}

/// Gives each step's parameters their places among those of one kernel that stands for them all.
class Binder {
public:
  explicit Binder(Plan& plan) : plan_(plan), values_{.seed = plan.launch.seed} {}

  void add(const LaunchStep& given) {
    if (given.kernel.empty())
      refuse("one of \"kernels\" has no name", "Give each as {\"kernel\": NAME}.");
    Step& step = plan_.steps.emplace_back();
    step.definition = plan_.kernelNamed(given.kernel);
    if (step.definition.autorun)
      refuse(given.kernel + " is an autorun kernel, which starts by itself",
             "Launch the kernels that feed it.");
    step.name = step.kernel = given.kernel;
    if (size_t count = ++launches_[given.kernel]; count > 1)
      step.name += fmt::format("#{}", count);
    if (given.queue)
      step.queue = queues_.try_emplace(*given.queue, queues_.size() + 1).first->second;
    if (queues_.size() > mostQueues)
      refuse(fmt::format("there are over {} queues", mostQueues), "Let kernels share them.");
    for (const auto& [name, value] : given.args)
      parameterNamed(step.definition, name);
    for (const Parameter& parameter : step.definition.parameters)
      step.arguments.push_back(placeOf(parameter, step.name, given));
  }

  std::vector<Argument> bind() const {
    if (!missing_.empty())
      refuse(fmt::format("there is no value for {}", fmt::join(missing_, ", ")),
             "Give each with --arg or in \"args\". With several kernels, none is assumed.");
    for (const auto& [name, value] : plan_.launch.args)
      if (!used_.contains(name))
        refuse(fmt::format("no kernel takes the argument \"{}\"", name),
               fmt::format("Name it after a parameter, or pass it as \"${}\" in a kernel's own "
                           "\"args\".",
                           name));
    return bindArguments(plan_.kernel, values_);
  }

private:
  uint32_t placeOf(Parameter parameter, const std::string& step, const LaunchStep& given) {
    std::string name = parameter.name;
    parameter.name = fmt::format("{}.{}", step, name);
    auto own = given.args.find(name);
    const auto* text =
        own == given.args.end() ? nullptr : own->second.get_ptr<const std::string*>();
    if (own != given.args.end() && !(text && text->starts_with('$')))
      return append(parameter, own->second);

    name = text ? text->substr(1) : name;
    auto value = plan_.launch.args.find(name);
    if (value == plan_.launch.args.end()) {
      missing_.insert(name);
      return 0;
    }
    used_.insert(name);
    // Other values are read for each kernel, by its own type.
    if (!isShared(parameter))
      return append(parameter, value->second);
    auto& parameters = plan_.kernel.parameters;
    auto shared = std::ranges::find(parameters, parameter.name = name, &Parameter::name);
    if (shared == parameters.end())
      return append(parameter, value->second);
    if (shared->image != parameter.image)
      refuse(fmt::format("{} is both {} and {}", name, shared->declaration, parameter.declaration),
             "Give one of them a value of its own, in its kernel's \"args\".");
    shared->writable |= parameter.writable;
    return shared - parameters.begin();
  }

  uint32_t append(const Parameter& parameter, const Json& value) {
    values_.args[parameter.name] = value;
    plan_.kernel.parameters.push_back(parameter);
    return plan_.kernel.parameters.size() - 1;
  }

  Plan& plan_;
  Launch values_;
  std::map<std::string, size_t> launches_;
  std::map<std::string, uint32_t> queues_;
  std::set<std::string> used_, missing_;
};

/// Completes and checks a step's sizes, and writes them into the launch.
void settleSizes(Plan& plan, Step& step, LaunchStep& given) {
  Launch alone{.global = given.global, .local = given.local, .offset = given.offset};
  bool isOnlyOne = plan.steps.size() == 1 && !plan.launch.global.empty();
  if (alone.global.empty() && (step.definition.usesIds || isOnlyOne)) {
    alone.global = plan.launch.global;
    alone.local = alone.local.empty() ? plan.launch.local : alone.local;
    alone.offset = alone.offset.empty() ? plan.launch.offset : alone.offset;
  } else if (alone.global.empty() && alone.local.empty() && step.definition.requiredLocal.empty()) {
    alone.global = alone.local = {1};
    if (!plan.launch.global.empty())
      plan.assumed.steps.push_back(
          fmt::format("for {}, which never asks for its ID, --global 1;", step.name));
  }
  checkRanges(alone);
  std::map<std::string, Argument> known;
  std::vector<Argument> arguments;
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    const std::string& name = step.definition.parameters[i].name;
    alone.args[name] = nullptr;
    known[name] = arguments.emplace_back(plan.arguments[step.arguments[i]]);
  }
  const Device& device = plan.session.device();
  BuiltKernel built = plan.builtKernel(step.kernel);
  Assumed assumed = assumeTheRest(alone, step.definition, known, device, built.maxWorkGroupSize);
  if (auto flags = assumed.flags(step.definition, alone); !flags.empty())
    plan.assumed.steps.push_back(fmt::format("for {}, {};", step.name, fmt::join(flags, " ")));
  checkWorkGroup(alone, step.definition, device, built, plan.program->input.options.std);
  checkMemory(arguments, device, built);
  step.global = given.global = alone.global;
  step.local = given.local = alone.local;
  step.offset = given.offset = alone.offset;
}

} // namespace

void bindPipeline(Plan& plan) {
  if (plan.isDesign)
    listDesignKernels(plan);
  if (plan.launch.kernels.size() > mostSteps)
    refuse(fmt::format("there are over {} kernels to launch", mostSteps), "List fewer.");
  Binder binder(plan);
  for (const LaunchStep& step : plan.launch.kernels)
    binder.add(step);
  plan.arguments = binder.bind();

  std::vector<std::string> names;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    settleSizes(plan, plan.steps[i], plan.launch.kernels[i]);
    names.push_back(plan.steps[i].name);
  }
  if (!plan.assumed.steps.empty())
    plan.assumed.steps.back().pop_back();
  static_cast<Location&>(plan.kernel) =
      plan.steps.empty() ? Location{plan.launch.source} : plan.steps[0].definition;
  plan.kernel.name = names.empty() ? "the design" : fmt::to_string(fmt::join(names, " + "));
  chosenStep(plan);
  plan.outputs.emplace(plan.launch, plan.kernel, plan.arguments);
}

std::optional<size_t> chosenStep(const Plan& plan) {
  if (!plan.isPipeline() || !plan.launch.kernel)
    return std::nullopt;
  std::vector<std::string> names;
  for (const Step& step : plan.steps)
    if (names.emplace_back(step.name) == plan.launch.kernel)
      return names.size() - 1;
  refuse(fmt::format("the launch has no kernel \"{}\"", *plan.launch.kernel),
         fmt::format("Give --kernel one of: {}.", fmt::join(names, ", ")));
}

std::vector<Argument> argumentsOfStep(const Plan& plan, size_t step) {
  const std::vector<uint32_t>& places = plan.steps[step].arguments;
  KernelCall earlier = plan.call({}, false);
  earlier.steps->resize(step);
  earlier.timed = false;
  for (uint32_t place : places)
    if (plan.arguments[place].isMemory())
      earlier.arguments[place].readBack = earlier.arguments[place].size;
  std::vector<Bytes> contents = plan.session.launch(earlier).outputs;

  std::vector<Argument> arguments;
  for (size_t i = 0; i < places.size(); ++i) {
    const Parameter& parameter = plan.steps[step].definition.parameters[i];
    Argument& argument = arguments.emplace_back(plan.arguments[places[i]]);
    argument.name = parameter.name;
    argument.kind = parameter.kind;
    argument.restore = parameter.writable;
    argument.readBack = 0;
    if (!argument.isMemory() || argument.size == 0)
      continue;
    argument.type = argument.image ? argument.type : parameter.type;
    Alias whole = std::exchange(argument.alias, {}).value_or(Alias{places[i]});
    if (size_t first = std::ranges::find(places, whole.argument) - places.begin(); first < i) {
      argument.alias = {uint32_t(first), whole.offset};
      argument.data.reset();
      arguments[first].restore |= argument.restore;
    } else {
      argument.data = hashOf(contents[places[i]].text());
      argument.load = [bytes = contents[places[i]]] { return bytes; };
    }
  }
  return arguments;
}

} // namespace clscope
