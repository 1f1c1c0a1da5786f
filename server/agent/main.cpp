#include "protocol/service.h"

int main() { clscope::Service::instance().run(); }
