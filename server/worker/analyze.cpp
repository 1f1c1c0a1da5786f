#include "analyzers/checks/analyze_source.h"
#include "analyzers/cost/generate_code.h"
#include "analyzers/host/check_kernels.h"
#include "analyzers/host/read_host.h"
#include "protocol/service.h"

namespace clscope {

static const Serves<AnalyzeSourceRequest> servesAnalysis(analyzeSource);
static const Serves<GenerateCodeRequest> servesCodeGeneration(generateCode);
static const Serves<ReadHostRequest> servesHostReading(readHost);
static const Serves<CheckHostKernelsRequest> servesHostChecks(checkHostKernels);

} // namespace clscope
