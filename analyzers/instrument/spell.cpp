#include "analyzers/instrument/spell.h"

#include <fmt/format.h>

namespace clscope::instrument {

const char* spell(std::optional<Space> space) {
  static constexpr const char* names[] = {"__global", "__local", "__constant", "__private"};
  return space ? names[int(*space)] : "";
}

std::string spell(QualType type) {
  const Type* canonical = type.getCanonicalType().getTypePtr();
  if (const auto* vector = dyn_cast<VectorType>(canonical))
    return spell(vector->getElementType()) + std::to_string(vector->getNumElements());
  if (const auto* atomic = dyn_cast<AtomicType>(canonical))
    return "atomic_" + spell(atomic->getValueType());
  if (const auto* enumeration = dyn_cast<EnumType>(canonical))
    return spell(enumeration->getDecl()->getIntegerType());
  if (canonical->isPointerType())
    return spellPointer(canonical->getPointeeType(), spaceOf(canonical->getPointeeType()));
  if (const RecordDecl* record = canonical->getAsRecordDecl()) {
    if (record->getIdentifier())
      return fmt::format("{} {}", record->getKindName().str(), record->getName().str());
    const TypedefNameDecl* alias = record->getTypedefNameForAnonDecl();
    return alias ? alias->getName().str() : "";
  }
  const auto* builtin = dyn_cast<BuiltinType>(canonical);
  if (!builtin || builtin->isOpenCLSpecificType())
    return "";
  LangOptions language;
  language.Bool = language.Half = true;
  StringRef name = builtin->getName(PrintingPolicy(language));
  name.consume_front("signed ");
  return name.consume_front("unsigned ") ? "u" + name.str() : name.str();
}

std::string spellPointer(QualType pointee, std::optional<Space> space) {
  std::string name = spell(pointee);
  if (name.empty())
    return "";
  return fmt::format("{}{}{} {}*", name, pointee.isConstQualified() ? " const" : "",
                     pointee.isVolatileQualified() ? " volatile" : "",
                     *spell(space) ? std::string(" ") + spell(space) : "");
}

} // namespace clscope::instrument
