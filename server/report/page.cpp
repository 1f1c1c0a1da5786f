#include "server/report/page.h"

asm(".pushsection .rodata\n"
    "clscopePageStart: .incbin \"" CLSCOPE_PAGE "\"\n"
    "clscopePageEnd:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char clscopePageStart[], clscopePageEnd[];

std::string_view clscope::reportPage() { return {clscopePageStart, clscopePageEnd}; }
