#include "analyzers/frontend/prepare.h"
#include "protocol/service.h"

namespace clscope {

static const Serves<PrepareRequest> servesPrepare(prepare);

} // namespace clscope
