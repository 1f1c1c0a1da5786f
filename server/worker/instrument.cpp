#include "analyzers/instrument/instrument.h"
#include "protocol/service.h"

namespace clscope {

static const Serves<InstrumentRequest> servesInstrument(instrumentKernel);
static const Serves<WatchRequest> servesWatch(instrumentDesign);

} // namespace clscope
