"""Makes a failing case small, by cuts in its text that keep it valid and keep it failing."""

import re
import time

from judge import Unfit, find_fault

CLOSERS = {"(": ")", "[": "]", "{": "}"}


def _closing(text, start):
    """Where the bracket that opens at `start` closes."""
    depth = 0
    for place in range(start, len(text)):
        depth += (text[place] == text[start]) - (text[place] == CLOSERS[text[start]])
        if not depth:
            return place
    return len(text)


def _line_cuts(text):
    """Drops a block, a block's heading, or a line; the last first, since it may use the others."""
    for line in reversed(list(re.finditer(r".*\n", text))):
        before = text[: line.start()]
        if line[0].endswith("{\n"):
            end = _closing(text, line.end() - 2)
            yield before + text[end + 2 :]
            yield before + text[line.end() : end].rstrip(" ") + text[end + 2 :]
        elif line[0].strip() != "}":
            yield before + text[line.end() :]


def _formula_cuts(text):
    """Drops a `where`, a bracket or a term, or replaces a call or a group by a number."""
    term = r"[\w.*]+(\[[^\[\]]*\])?(?=[ )\n])"
    for match in re.finditer(rf" where .*| [-+] {term}|\[[^\[\]]*\]", text):
        yield text[: match.start()] + text[match.end() :]
    for match in re.finditer(r"\w*\(", text):
        end = _closing(text, match.end() - 1)
        before, after = text[: match.start()], text[end + 1 :]
        for replacement in ("1", "true", *re.findall(r"\b[ua]\d+\b", text[match.end() : end])[:2]):
            yield before + replacement + after


def shrink(case, fault, seconds, judge=find_fault):
    """A smaller case with the same kind of fault: the smallest found in the time given."""
    deadline = time.monotonic() + seconds
    case, fault = case._replace(runs=(case.runs[fault.run],)), fault._replace(run=0)
    for cuts in (_line_cuts, _formula_cuts, _line_cuts):
        tried = 0  # After a cut that works, go on from the same place.
        while time.monotonic() < deadline and (texts := list(cuts(case.text))[tried:]):
            smaller = case._replace(text=texts[0])
            try:
                found = judge(smaller)
            except Unfit:
                found = None
            if found and found.kind == fault.kind:
                case, fault = smaller, found
            else:
                tried += 1
    return case, fault
