#include "analyzers/host/check_kernels.h"

#include "analyzers/frontend/prepare.h"

#include <clang/Lex/Lexer.h>

#include <list>

namespace clscope {
namespace {

using namespace clang;

/// One source of kernels. Its words count even where a condition leaves them out, since the host
/// may give macros that are not known here.
struct Source {
  Source(const SourceInput& input, bool isInHost, bool hostGivesMacros)
      : prepared(prepare(input)), isInHost(isInHost) {
    LangOptions language;
    language.LineComment = true;
    const std::string& text = prepared.text;
    Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
    for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);)
      tokens.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
    bool hasConditions = std::ranges::adjacent_find(tokens, [](StringRef hash, StringRef word) {
                           return hash == "#" && word.starts_with("if");
                         }) != tokens.end();
    hasSureTypes = !hasErrors(prepared.findings) && !(hostGivesMacros && hasConditions);
  }

  /// From the kernel's name to its body.
  ArrayRef<StringRef> headingOf(const Signature& kernel) const {
    return ArrayRef(tokens)
        .drop_until([&](StringRef token) { return token == kernel.name; })
        .take_until([](StringRef token) { return token == "{"; });
  }

  PreparedSource prepared;
  std::vector<StringRef> tokens;
  bool isInHost, hasSureTypes;
};

/// The size that the host must give, if it is certain.
std::optional<uint64_t> bytesOf(const Parameter& parameter, ArrayRef<StringRef> heading,
                                const Source& source) {
  if (parameter.kind == ParameterKind::local || parameter.kind == ParameterKind::unsupported)
    return std::nullopt;
  if (parameter.kind != ParameterKind::value)
    return sizeof(void*);
  StringRef scalar = StringRef(parameter.type.name).rtrim("0123456789");
  scalar.consume_front("unsigned ") || scalar.consume_front("u");
  const auto* name = llvm::find(heading, parameter.name);
  bool isSpeltOut =
      name != heading.end() && name != heading.begin() && name[-1].contains(scalar) &&
      llvm::is_contained({"char", "short", "int", "long", "half", "float", "double"}, scalar);
  return source.hasSureTypes || isSpeltOut ? std::optional(parameter.type.size) : std::nullopt;
}

void checkArguments(const HostKernel& given, const Signature& kernel, const Source& source,
                    std::vector<Finding>& findings) {
  ArrayRef<StringRef> heading = source.headingOf(kernel);
  if (!source.hasSureTypes && llvm::is_contained(heading, "#"))
    return;
  auto report = [&](const Location& place, std::string message) {
    findings.push_back({place, "kernel-argument", Severity::error, std::move(message)});
    if (!source.isInHost)
      findings.back().notes.push_back({kernel, "the kernel is defined here"});
  };
  for (const HostArgument& argument : given.arguments) {
    if (size_t count = kernel.parameters.size(); argument.index >= count) {
      report(argument,
             fmt::format("`{}` has {} parameter{}, so there is none at index {}", kernel.name,
                         count, count == 1 ? "" : "s", int64_t(argument.index)));
      continue;
    }
    const Parameter& parameter = kernel.parameters[argument.index];
    std::string subject = fmt::format("argument {} of `{}` is `{}`", argument.index, kernel.name,
                                      parameter.declaration);
    if (parameter.kind == ParameterKind::local && argument.hasValue)
      report(argument.bytesAt, subject + ", which takes a size and a null value");
    else if (auto bytes = bytesOf(parameter, heading, source);
             bytes && argument.bytes && bytes != argument.bytes)
      report(argument.bytesAt,
             fmt::format("{}, which takes {}{} bytes, but this gives {}", subject,
                         parameter.kind == ParameterKind::value ? "" : "a handle of ", *bytes,
                         *argument.bytes));
  }
}

/// `areAll` says that the host can have no kernel that the sources lack.
std::optional<Finding> checkName(const HostKernel& given, const std::list<Source>& sources,
                                 bool areAll) {
  std::vector<std::string> names;
  for (const Source& source : sources) {
    if (llvm::is_contained(source.tokens, given.name))
      return std::nullopt;
    areAll &= source.hasSureTypes || !llvm::is_contained(source.tokens, "##");
    for (const Signature& kernel : source.prepared.kernels)
      names.push_back(kernel.name);
  }
  auto distance = [&](StringRef name) { return name.edit_distance_insensitive(given.name); };
  std::ranges::sort(names, {}, distance);
  bool isNear = !names.empty() && distance(names[0]) <= std::min<size_t>(given.name.size() / 3, 3);
  if (names.empty() || (!isNear && !areAll))
    return std::nullopt;
  Finding finding{given, "kernel-name", areAll ? Severity::error : Severity::warning,
                  fmt::format("no kernel is named `{}`; the {} is `{}`", given.name,
                              names.size() == 1 ? "only one" : "nearest", names[0])};
  if (given.isSpelt)
    finding.fixes.push_back(
        {fmt::format("Change to '{}'", names[0]),
         {{given, given.line, uint32_t(given.column + given.name.size()), names[0]}}});
  return finding;
}

} // namespace

std::vector<Finding> checkHostKernels(const CheckHostKernelsRequest& request) {
  const HostCode& code = request.code;
  bool givesMacros = llvm::any_of(code.strings, [](StringRef text) { return text.contains("-D"); });
  std::list<Source> sources;
  for (const std::string& text : code.strings)
    if (StringRef string = text;
        string.contains("kernel") && string.contains("void") && string.contains('{'))
      sources.emplace_back(SourceInput{"/string.cl", {}, {}, {{"/string.cl", text}}}, true,
                           givesMacros);
  bool areItsOwn = request.areItsOwn || (!sources.empty() && request.sources.empty());
  for (const SourceInput& input : request.sources)
    sources.emplace_back(input, false, givesMacros);

  std::vector<Finding> findings;
  for (const HostKernel& given : code.kernels) {
    // A kernel may come in several versions. A fault counts if it is one with each of them.
    std::optional<std::vector<Finding>> common;
    for (const Source& source : sources)
      for (const Signature& kernel : source.prepared.kernels) {
        if (kernel.name != given.name)
          continue;
        std::vector<Finding> faults;
        checkArguments(given, kernel, source, faults);
        std::erase_if(common ? *common : common.emplace(faults), [&](const Location& place) {
          return llvm::none_of(faults, [&](const Location& other) { return other == place; });
        });
      }
    if (common)
      llvm::append_range(findings, *common);
    else if (auto finding = checkName(given, sources, areItsOwn && code.programs <= sources.size()))
      findings.push_back(*finding);
    else
      findings.push_back(
          {given, "host-code", Severity::hint,
           fmt::format(
               "the source of `{}` was not found, so its name and arguments were not checked",
               given.name)});
  }
  return findings;
}

} // namespace clscope
