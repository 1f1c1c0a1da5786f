#include "server/trace/objects.h"

namespace clscope::trace {
namespace {

using namespace tracer;

const char* typeMadeBy(Function function) {
  static constexpr std::pair<const char*, const char*> types[] = {
      {"clEnqueue", "cl_event"},     {"Event", "cl_event"},     {"CreateKernel", "cl_kernel"},
      {"CloneKernel", "cl_kernel"},  {"Program", "cl_program"}, {"Context", "cl_context"},
      {"Queue", "cl_command_queue"}, {"Sampler", "cl_sampler"}, {"SVM", "shared virtual memory"}};
  for (auto [word, type] : types)
    if (functionName(function).contains(word))
      return type;
  return "cl_mem";
}

} // namespace

// Calls come by their start, so the release that freed an address may come after the call that was
// given it again. Adding to the count makes that order harmless.
void Objects::create(Process& process, uint64_t handle, Function by, uint64_t bytes) {
  Object& object = process.objects[handle];
  process.bytes += bytes - object.bytes;
  object = {by, object.references + 1, bytes};
  peakBytes_ = std::max(peakBytes_, process.bytes);
}

void Objects::add(const Entry& entry) {
  const Record& record = entry.record;
  if (record.kind == Kind::call)
    return;
  Process& process = processes_[entry.file];
  if (record.kind == Kind::note && Topic(record.error) == Topic::kernelInProgram)
    create(process, numberIn(fieldsOf(record)[0]), Function::clCreateKernelsInProgram, 0);
  if (entry.command && entry.command->record.givesEvent && record.returned())
    create(process, entry.command->record.event, record.function, 0);
  if (record.kind != Kind::object || record.error != 0 || !record.returned())
    return;

  const auto& call = static_cast<const ObjectRecord&>(record);
  int change = referenceChange(call.function);
  if (change == 0)
    return create(process, call.handle, call.function, call.bytes);
  // Devices, and what extensions made, are not followed.
  auto found = process.objects.find(call.handle);
  if (found == process.objects.end())
    return;
  found->second.references += change;
  if (found->second.references == 0) {
    process.bytes -= found->second.bytes;
    process.objects.erase(found);
  }
}

std::vector<Leak> Objects::leaks() const {
  std::map<Function, Leak> byCreator;
  for (const auto& [file, process] : processes_)
    for (const auto& [handle, object] : process.objects) {
      Leak& leak = byCreator[object.createdBy];
      ++leak.count;
      leak.bytes += object.bytes;
    }
  std::vector<Leak> leaks;
  leaks.reserve(byCreator.size());
  for (const auto& [function, leak] : byCreator)
    leaks.push_back(
        {typeMadeBy(function), std::string(functionName(function)), leak.count, leak.bytes});
  std::ranges::sort(leaks, std::greater(),
                    [](const Leak& leak) { return std::pair(leak.bytes, leak.count); });
  return leaks;
}

} // namespace clscope::trace
