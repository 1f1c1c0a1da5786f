import importlib
import pkgutil
import sys

import bench

known = [module.name for module in pkgutil.iter_modules(bench.__path__) if module.name[0] != "_"]
for name in sys.argv[1:] or known:
    if name not in known:
        sys.exit(f"There is no benchmark {name}. There are: {', '.join(known)}.")
    print(name, flush=True)
    importlib.import_module(f"bench.{name}").main()
