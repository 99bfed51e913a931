"""Reading people's own data: `read_table`, then `guess_plan`, then `build_dataset`, or `load_dataset`."""

from nnplayground.data.tables.build import build_dataset, load_dataset
from nnplayground.data.tables.formats import schema_for_new_rows
from nnplayground.data.tables.guess import guess_plan
from nnplayground.data.tables.plan import ColumnPlan, Plan, Role, describe
from nnplayground.data.tables.rows import Rows, load_test_set, read_rows
from nnplayground.data.tables.table import Table, read_table

__all__ = [
    "ColumnPlan",
    "Plan",
    "Role",
    "Rows",
    "Table",
    "build_dataset",
    "describe",
    "guess_plan",
    "load_dataset",
    "load_test_set",
    "read_rows",
    "read_table",
    "schema_for_new_rows",
]
