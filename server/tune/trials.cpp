#include "server/tune/trials.h"

#include "server/launch/compare.h"
#include "server/launch/limits.h"
#include "server/targets/build_log.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace clscope::tuning {
namespace {

/// Sizes reorder sums. The error that this makes is in proportion to the terms, so a value that
/// cancels to nearly zero is held to the scale of its buffer's typical value.
Tolerance reorderingTolerance(const Field& field, uint64_t stride, const Bytes& bytes) {
  if (!isFloat(field.scalar))
    return {};
  double relative = field.scalar == Scalar::float16   ? 5e-3
                    : field.scalar == Scalar::float32 ? 1e-4
                                                      : 1e-11;
  uint64_t count = bytes.span.size() / stride;
  std::vector<double> sizes;
  for (uint64_t i = 0; i < count; i += count / 2048 | 1)
    if (double value = loadNumber(field.scalar, &bytes.span[i * stride + field.offset]);
        std::isnormal(value))
      sizes.push_back(std::abs(value));
  std::ranges::sort(sizes);
  return {sizes.empty() ? 0 : relative * sizes[(sizes.size() - 1) / 2], relative};
}

std::string firstError(const std::vector<Finding>& findings, const std::string& otherwise) {
  auto error = std::ranges::find(findings, Severity::error, &Finding::severity);
  return error == findings.end() ? otherwise
                                 : fmt::format("line {}: {}", error->line, error->message);
}

double secondsUntil(Clock::time_point deadline) {
  return std::max(std::chrono::duration<double>(deadline - Clock::now()).count(), 0.001);
}

/// Runs `work`, which uses the session's agent. A failure is the variant's fault only if the
/// target still answers afterwards.
auto blamingVariant(Session& session, VariantStatus status, const auto& work) {
  try {
    return work();
  } catch (const PeerLost& lost) {
    session.restart();
    throw Rejected{lost.timedOut ? VariantStatus::stopped : status, lost.failure.cause};
  } catch (const Error& error) {
    if (error.failure.blame == Blame::input)
      throw Rejected{VariantStatus::unfit, error.failure.cause};
    session.restart();
    if (error.failure.blame == Blame::code)
      throw Rejected{status, error.failure.cause};
  }
  // The link may have dropped, or the device may lack the resources for this variant.
  try {
    return work();
  } catch (const Error& error) {
    session.restart();
    throw Rejected{error.failure.blame == Blame::code ? status : VariantStatus::unfit,
                   error.failure.cause};
  }
}

bool holdsSameScalars(const ValueType& a, const ValueType& b) {
  return a.name == b.name || (isPlain(a) && isPlain(b) && a.fields[0].scalar == b.fields[0].scalar);
}

} // namespace

Trials::Trials(const Space& space, Plan& reference, const std::vector<std::string>& ignored,
               Catalogue catalogue, TuneResult& result)
    : space_(space), reference_(reference), catalogue_(std::move(catalogue)) {
  KernelCall call = reference.call();
  for (size_t i = 0; i < call.arguments.size(); ++i)
    if (const Argument& argument = reference.arguments[i];
        argument.isMemory() && argument.restore && argument.size > 0)
      expected_[i].name = argument.name;
  for (const std::string& name : ignored)
    expected_.erase(parameterNamed(reference.kernel, name));
  for (const auto& [index, expected] : expected_)
    call.arguments[index].readBack = call.arguments[index].size;
  Launched launched = reference.session.launch(call);

  reference.outputs->deliver(reference.arguments, launched.outputs, result.findings);
  if (hasErrors(result.findings))
    throw Error({Blame::code,
                 "check the reference",
                 "the reference variant, which has the first value of each sweep, is wrong",
                 "Correct it, or put values that work first.",
                 {},
                 result.findings});
  bool blank = true;
  for (auto& [index, expected] : expected_) {
    const ValueType& type = reference.arguments[index].type;
    expected.bytes = launched.outputs[index];
    blank &= expected.bytes.text().find_first_not_of('\0') == std::string::npos;
    for (const Field& field : type.fields) {
      Tolerance tolerance = reference.launch.tolerance.value_or(
          reorderingTolerance(field, type.size, expected.bytes));
      expected.parts.emplace_back(ValueType{type.name, type.size, {field}}, tolerance);
      if (Tolerance& shown = result.tolerances[expected.name]; !shown.relative)
        shown = tolerance;
    }
  }
  if (blank)
    result.caveats.emplace_back("The reference gives no output but zeros, so a wrong variant may "
                                "pass. Give it inputs that lead to other values.");
  // Some drivers compile in the first launch, and some variants take far longer to compile.
  patienceSeconds_ =
      std::min(reference.launch.timeout.value_or(INFINITY),
               5 + 1e-9 * double(30 * launched.firstLaunchDelayNs + 10 * launched.executedNs[0]));
}

/// A buffer keeps the reference's bytes even if a macro changes the width of its vectors.
std::vector<Argument> Trials::bind(const Signature& kernel, const Launch& launch) const {
  const auto& originals = reference_.kernel.parameters;
  if (!std::ranges::equal(kernel.parameters, originals, {}, &Parameter::name, &Parameter::name))
    throw Rejected{VariantStatus::unfit, "its parameters are not the reference's"};
  std::map<std::string, Argument> known;
  for (size_t i = 0; i < originals.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const Argument& original = reference_.arguments[i];
    bool sameScalars = holdsSameScalars(parameter.type, originals[i].type);
    if (expected_.contains(i) && !sameScalars)
      throw Rejected{VariantStatus::wrong,
                     parameter.name + " has another type than the reference's"};
    if (original.isMemory() && sameScalars &&
        launch.args.at(parameter.name) == reference_.launch.args.at(parameter.name)) {
      Argument& argument = known[parameter.name] = original;
      argument.kind = parameter.kind;
      argument.restore |= parameter.writable;
    }
  }
  std::vector<Argument> arguments = bindArguments(kernel, launch, std::move(known));
  for (const auto& [index, expected] : expected_)
    if (arguments[index].size != expected.bytes.span.size())
      throw Rejected{VariantStatus::wrong,
                     expected.name + " has another size than the reference's"};
  return arguments;
}

KernelCall Trials::build(Session& session, Variant& variant, Clock::time_point deadline) const {
  return blamingVariant(session, VariantStatus::unbuildable, [&] {
    auto program = programOf(session, reference_.program, variant);
    const PreparedSource& source = program->source;
    auto kernel = std::ranges::find(source.kernels, reference_.kernel.name, &Signature::name);
    // Where Clang agreed with the driver about the reference, it can speak for the driver here.
    if (kernel == source.kernels.end() ||
        (hasErrors(source.findings) && !hasErrors(reference_.program->source.findings)))
      throw Rejected{VariantStatus::unbuildable, firstError(source.findings, "the kernel is gone")};

    if (space_.followsRequiredLocal() && !kernel->requiredLocal.empty())
      variant.local.assign(kernel->requiredLocal.begin(),
                           kernel->requiredLocal.begin() + variant.global.size());
    // Overrunning local memory often goes unnoticed, so right outputs would prove nothing.
    if (space_.guessesLocal() && !kernel->localArrayShape.empty() &&
        productOf(variant.local) >
            std::max(productOf(kernel->localArrayShape), productOf(reference_.launch.local)))
      throw Rejected{
          VariantStatus::unfit,
          "the work-group is larger than a __local array; if that is safe, --sweep local_x"};
    Launch launch = space_.launchOf(variant);
    checkWorkGroup(launch, *kernel, session.device(), reference_.built, program->input.options.std);
    std::vector<Argument> arguments = bind(*kernel, launch);
    checkMemory(arguments, session.device(), {.localMemoryBytes = kernel->localArrayBytes});

    KernelCall call{{launch.global, launch.local, launch.offset},
                    program->text,
                    kernel->name,
                    {arguments.begin(), arguments.end()}};
    if (auto listed = catalogue_.kernels.find(program->text->hash);
        listed != catalogue_.kernels.end()) {
      call.program = catalogue_.program;
      call.kernel = listed->second;
    }
    BuiltProgram built = session.build(*call.program, std::min(secondsUntil(deadline), 600.0));
    if (!built.succeeded)
      throw Rejected{VariantStatus::unbuildable,
                     firstError(findingsOfBuild(built, source), built.log.substr(0, 200))};
    return call;
  });
}

Launched Trials::launch(Session& session, KernelCall& call, Clock::time_point deadline) {
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    BoundArgument& argument = call.arguments[i];
    argument.readBack = !call.timed && expected_.contains(i) ? argument.size : 0;
  }
  call.recurs = true;
  call.timeoutSeconds = std::min(patienceSeconds_, secondsUntil(deadline));
  Launched launched = blamingVariant(session, VariantStatus::crashed, [&] {
    try {
      return session.launch(call);
    } catch (Error& error) {
      // The catalogue's name for the kernel means nothing to the user.
      boost::replace_all(error.failure.cause, call.kernel, reference_.kernel.name);
      throw;
    }
  });
  if (launched.shared)
    disturbed_ = true;
  return launched;
}

uint64_t Trials::check(Session& session, KernelCall call, Clock::time_point deadline) {
  call.timed = false;
  Launched launched = launch(session, call, deadline);
  for (const auto& [index, expected] : expected_) {
    for (const auto& [type, tolerance] : expected.parts) {
      Comparison comparison = compareData(type, launched.outputs[index], expected.bytes, tolerance);
      if (comparison.mismatched == 0)
        continue;
      // It may also have written outside its buffers, which on a CPU is inside the agent.
      if (session.device().type == DeviceType::cpu)
        session.restart();
      const Mismatch& first = comparison.firstMismatches.front();
      throw Rejected{VariantStatus::wrong,
                     fmt::format("{}[{}]{} is {}, but the reference gives {}; {} values differ",
                                 expected.name, first.index, first.component, first.actual,
                                 first.expected, comparison.mismatched)};
    }
  }
  return launched.executedNs[0];
}

void Trials::time(Session& session, KernelCall call, uint32_t launches, Clock::time_point deadline,
                  Times& times) {
  call.repetition = {.warmUp = true, .count = launches};
  call.reusesInputs = true;
  Launched launched = launch(session, call, deadline);
  times.measuredNs.append_range(launched.executedNs);
  times.undisturbedNs.append_range(launched.undisturbedNs);
}

} // namespace clscope::tuning
