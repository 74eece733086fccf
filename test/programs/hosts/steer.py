"""Runs a library to its end in uneven bursts, and between them takes each field out and back."""

import importlib
import itertools
import re
import sys

library = importlib.import_module(sys.argv[1])
fields = re.findall(r"field (\w+)\[", library.__doc__)
run = library.Instance()
run.set_option("--out", sys.argv[2])
with run:
    for turn, count in enumerate(itertools.cycle([1, 0, 2, 1, 5])):
        for name in fields[turn % 2 :: 2]:
            whole = run.get(name)
            run.view(name)[...] = 7
            if turn % 3:
                run.put(name, whole)
            else:
                run.view(name)[...] = (
                    whole[run.layout(name).box] if run.layout(name).axes else whole
                )
        if run.clock().ended:
            break
        try:
            run.step(count)
        except library.Error as error:
            if "has no 'run'" not in str(error):
                raise
            break
