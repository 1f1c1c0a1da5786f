#include "analyzers/checks/analyze_source.h"
#include "analyzers/cost/generate_code.h"
#include "protocol/service.h"

namespace clscope {

static const Serves<AnalyzeSourceRequest> servesAnalysis(analyzeSource);
static const Serves<GenerateCodeRequest> servesCodeGeneration(generateCode);

} // namespace clscope
