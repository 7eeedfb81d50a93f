import importlib
import sys

NAMES = [
    "induction",
    "large_tree",
    "hmc_speed",
    "hmc_accuracy",
    "interfaces",
    "scale",
    "facts",
    "search",
    "helices",
    "spearmint_speed",
    "spearmint_accuracy",
    "funat",
    "ace_accuracy",
    "transfer",
    "transfer_go",
    "default_model",
    "workbench",
]

for name in sys.argv[1:] or NAMES:
    module = importlib.import_module(f"benchmarks.{name}")
    print(f"\n== {name}: {(module.__doc__ or '').splitlines()[0]}", flush=True)
    module.run()
