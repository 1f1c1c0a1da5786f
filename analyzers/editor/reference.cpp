#include "analyzers/editor/reference.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

namespace clscope::editor {
namespace {

using llvm::StringRef;

/// Each way of choosing from the braces. `$1` repeats the first choice, `$2` the second.
void expand(std::string form, char number, std::vector<std::string>& forms) {
  size_t open = form.find('{'), close = form.find('}');
  if (open == form.npos) {
    forms.push_back(std::move(form));
    return;
  }
  for (StringRef choice : llvm::split(StringRef(form).slice(open + 1, close), ',')) {
    std::string chosen = form.substr(0, open) + choice.str() + form.substr(close + 1);
    for (size_t at = 0; (at = chosen.find({'$', number})) != chosen.npos;)
      chosen.replace(at, 2, choice);
    expand(std::move(chosen), char(number + 1), forms);
  }
}

struct Reference {
  Reference() {
    Builtin family;
    std::vector<StringRef> patterns;
    for (StringRef line : llvm::split(referenceText, '\n')) {
      if (line.consume_front("= ")) {
        auto [sort, rest] = line.split('|');
        using enum Builtin::Sort;
        family.sort = llvm::StringSwitch<Builtin::Sort>(sort.trim())
                          .Case("keyword", keyword)
                          .Case("type", type)
                          .Case("constant", constant)
                          .Case("contextual", contextual)
                          .Case("attribute", attribute)
                          .Case("extension", extension)
                          .Case("loopHint", loopHint)
                          .Case("directive", directive)
                          .Default(function);
        family.needs = rest.split('|').first.trim();
        family.placeholders = rest.split('|').second.trim();
      } else if (!line.empty()) {
        auto [pattern, summary] = line.split(" -- ");
        patterns.push_back(pattern);
        family.summary = summary;
        if (!summary.empty())
          for (StringRef waiting : std::exchange(patterns, {}))
            add(family, waiting);
      }
    }
  }

  void add(const Builtin& family, StringRef pattern) {
    std::vector<std::string> forms;
    expand(pattern.str(), '1', forms);
    for (std::string& form : forms) {
      StringRef name = StringRef(form).split('(').first;
      name = name.substr(name.find_last_of(" *") + 1);
      auto [found, isNew] = indices.try_emplace(name, all.size());
      if (isNew) {
        all.push_back(family);
        all.back().name = name;
        all.back().isVariation = forms.size() > 16 && family.sort == Builtin::Sort::function;
      }
      if (Builtin& builtin = all[found->second]; builtin.sort == family.sort)
        builtin.forms.push_back(std::move(form));
    }
  }

  std::vector<Builtin> all;
  llvm::StringMap<size_t> indices;
};

const Reference& reference() {
  static const Reference parsed;
  return parsed;
}

} // namespace

const std::vector<Builtin>& builtins() { return reference().all; }

const Builtin* findBuiltin(StringRef name) {
  auto found = reference().indices.find(name);
  return found == reference().indices.end() ? nullptr : &reference().all[found->second];
}

std::vector<Range> parametersIn(StringRef signature) {
  std::vector<Range> parameters;
  uint32_t begin = 0;
  for (uint32_t i = 0, depth = 0; i < signature.size(); ++i) {
    char c = signature[i];
    depth += (c == '(') - (c == ')');
    if (c == '(' && depth == 1) {
      begin = i + 1;
    } else if ((c == ')' && depth == 0) || (c == ',' && depth == 1)) {
      if (i > begin)
        parameters.push_back({begin, i});
      if (c == ')')
        break;
      begin = i + 2;
    }
  }
  return parameters;
}

std::vector<StringRef> Builtin::parameterNames(size_t count) const {
  std::vector<StringRef> names;
  for (StringRef form : forms) {
    auto parameters = parametersIn(form);
    if (parameters.size() != count || form.contains("..."))
      continue;
    for (Range parameter : parameters) {
      StringRef text = form.slice(parameter.begin, parameter.end);
      names.push_back(text.substr(text.find_last_of(" *") + 1));
    }
    break;
  }
  return names;
}

std::string Builtin::documentation() const {
  std::string text = summary.str();
  if (!placeholders.empty() && StringRef(forms[0]).contains("gentype"))
    text += "\n\n" + placeholders.str();
  if (!needs.empty())
    text += "\n\nNeeds " + needs.str() + ".";
  return text;
}

} // namespace clscope::editor
