"""Writes random specs that are valid by construction.

`model` says where a value may be read, and the other modules build on it. To
cover a new feature, register a function with `@formula_form` or `@statement_form`; it returns
None wherever it does not apply.
"""

from .inputs import write_input
from .runs import Run
from .specs import Case, random_cases

__all__ = ["Case", "Run", "random_cases", "write_input"]
