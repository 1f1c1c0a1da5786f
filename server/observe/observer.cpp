#include "server/observe/observer.h"

#include "server/process/workers.h"
#include "server/targets/dialect.h"

#include <CL/cl.h>
#include <fmt/format.h>

namespace clscope {
namespace {

struct Observers {
  std::mutex mutex;
  Recent<std::shared_ptr<const Observer>> built{16};
};

std::vector<uint64_t> inThreeDimensions(std::vector<uint64_t> sizes) {
  sizes.resize(3, 1);
  return sizes;
}

Observer rewrite(Plan& plan, const InstrumentRequest& request) {
  const Context& context = plan.session.context();
  context.progress("instrumenting " + request.kernel);
  try {
    Observer observer{
        context.get<Workers>().call(request, {"instrument the kernel", context.stop, 300}),
        request};
    observer.program = rewrittenProgram(std::exchange(observer.text, {}), request.options);
    return observer;
  } catch (const Error& error) {
    throw NotInstrumented(error.failure);
  }
}

} // namespace

std::shared_ptr<const ProgramText> rewrittenProgram(std::string text, CompileOptions options) {
  std::erase_if(options.options,
                [](const std::string& option) { return option.starts_with("-W"); });
  return std::make_shared<ProgramText>(std::move(text), options);
}

std::vector<uint64_t> knownLocalSize(const Plan& plan) {
  std::vector<uint64_t> local = plan.launch.local;
  uint64_t room = std::clamp<uint64_t>(plan.built.maxWorkGroupSize, 1, 256);
  for (size_t i = local.size(); i < plan.launch.global.size(); ++i) {
    const auto& limits = plan.session.device().maxWorkItemSizes;
    uint64_t size = std::min(room, i < limits.size() ? limits[i] : 1);
    while (plan.launch.global[i] % size != 0)
      --size;
    room /= local.emplace_back(size);
  }
  return local;
}

void fixLocalSize(Plan& plan) {
  plan.assumed.local |= plan.launch.local.empty();
  plan.launch.local = knownLocalSize(plan);
}

InstrumentRequest instrumentRequest(const Plan& plan, std::vector<Probe> probes) {
  const Device& device = plan.session.device();
  InstrumentRequest request{plan.program->input, plan.kernel.name, std::move(probes),
                            inThreeDimensions(plan.launch.global),
                            inThreeDimensions(knownLocalSize(plan))};
  uint64_t localBytes = plan.built.localMemoryBytes;
  for (const Argument& argument : plan.arguments) {
    ArgumentFacts& facts = request.arguments.emplace_back();
    facts.localBytes = argument.kind == ParameterKind::local ? argument.size : 0;
    // Drivers align each local argument generously.
    localBytes += facts.localBytes ? facts.localBytes + 128 : 0;
    facts.aliasOf = argument.alias ? std::optional(argument.alias->argument) : std::nullopt;
    facts.aliasOffset = argument.alias ? argument.alias->offset : 0;
    facts.unaddressed = argument.sampler && argument.sampler->addressing == CL_ADDRESS_NONE &&
                        !argument.sampler->normalized;
  }
  request.freeLocalBytes =
      device.localMemoryBytes - std::min(device.localMemoryBytes, localBytes + 256);
  request.isCpu = device.type == DeviceType::cpu;
  request.serialGroups = request.isCpu && isPocl(device);
  return request;
}

std::shared_ptr<const Observer> buildObserver(Plan& plan, const InstrumentRequest& request) {
  auto& cache = plan.session.context().get<Observers>();
  std::string key = hashOf(plan.program->text->hash + dumpJson(encode(request)));
  std::unique_lock lock(cache.mutex);
  auto* cached = cache.built.find(key);
  auto observer = cached ? *cached : nullptr;
  lock.unlock();
  if (!observer) {
    observer = std::make_shared<Observer>(rewrite(plan, request));
    lock.lock();
    cache.built.put(key, observer);
    cache.built.trim();
    lock.unlock();
  }

  BuiltProgram built;
  try {
    built = plan.session.build(*observer->program);
  } catch (const PeerLost& lost) {
    // Probes give an optimiser code that it has seldom seen.
    if (!lost.timedOut && !std::ranges::contains(request.options.options, unoptimised)) {
      InstrumentRequest plainer = request;
      plainer.options.options.emplace_back(unoptimised);
      return buildObserver(plan, plainer);
    }
    built.log = lost.failure.cause + "\n" + lost.failure.log.value_or("");
  }
  if (!built.succeeded)
    throw NotInstrumented(
        {Blame::environment, "build the instrumented kernel",
         fmt::format("the driver builds {}, but not clscope's rewriting of it", request.kernel),
         "Please report this, with the log. clscope run still times the kernel.", built.log});
  return observer;
}

Observed launchObserver(Plan& plan, const Observer& observer,
                        const std::map<std::string, Hidden>& hidden, Fetch fetch,
                        const Repetition& repetition) {
  KernelCall call = plan.call(repetition, fetch != Fetch::nothing);
  if (fetch == Fetch::digests)
    askForDigests(call);
  call.program = observer.program;
  call.local = knownLocalSize(plan);
  for (const std::string& name : observer.hidden) {
    auto [kind, value] = hidden.at(name);
    BoundArgument& argument = call.arguments.emplace_back(BoundArgument{{"clscope's " + name}});
    if (kind == Hidden::size) {
      argument.bytes.assign(reinterpret_cast<const char*>(&value),
                            plan.session.device().addressBits / 8);
      continue;
    }
    argument.kind = ParameterKind::global;
    argument.size = (value / 16 + 1) * 16;
    argument.bytes.assign(16, '\0');
    argument.restore = true;
    argument.readBack = kind == Hidden::records ? value : 0;
  }
  Observed observed{plan.session.launch(call)};
  for (size_t i = plan.arguments.size(); i < call.arguments.size(); ++i) {
    observed.records[observer.hidden[i - plan.arguments.size()]] = std::move(observed.outputs[i]);
    observed.setUpNs += observed.fillNs[i];
  }
  return observed;
}

} // namespace clscope
