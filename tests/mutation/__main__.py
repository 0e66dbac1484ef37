"""Judge every mutant, or those of the exercises named: python -m tests.mutation [ID ...]"""

import sys
from collections import Counter

from tests.mutation.trials import all_mutants

counts = Counter()
for mutant in all_mutants():
    if mutant.owner in sys.argv[1:] or not sys.argv[1:]:
        outcome = ("equivalent" if mutant.excused else "passed") if mutant.passes() else "caught"
        outcome = "listed, but caught" if outcome == "caught" and mutant.excused else outcome
        counts[outcome] += 1
        if outcome not in ("caught", "equivalent"):
            print(f"{outcome}: [{mutant.owner}] {mutant.name}", flush=True)
print(f"{counts.total()} mutants:", ", ".join(f"{n} {what}" for what, n in counts.items()))
sys.exit(bool(counts.keys() - {"caught", "equivalent"}) or not counts)
