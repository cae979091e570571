"""Files and models that Gurobi derives from a solution, made from HiGHS's instead."""

import bz2
import gzip
import json
import lzma
import tempfile
from pathlib import Path
from typing import Any

from gurobipy import GRB

from reloop.formulation.unsupported import Unsupported
from reloop.runner.libraries.gurobipy.results import Attributes, lacking

_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def write_result(model: Any, results: Attributes, filename: str) -> bool:
    """Whether the file is one that holds results. Any other is Gurobi's to write, or to refuse."""
    path = Path(filename)
    kind = Path(path.stem).suffix if path.suffix in _COMPRESSED else path.suffix
    solved = results.solution.objective is not None
    if kind in (".sol", ".mst") and solved:
        lines = (f"{variable.VarName} {variable.X:.17g}\n" for variable in model.getVars())
        text = f"# Objective value = {model.ObjVal:.17g}\n{''.join(lines)}"
    elif kind == ".json":
        text = json_solution(model, results)
    elif kind == ".ilp" and "iisminimal" in results.known:
        text = _conflict_as_lp(model)
    elif kind == ".bas" and solved and not results.mixed:
        lacking.append("basis files")
        return True
    else:
        return False
    with _COMPRESSED.get(path.suffix, open)(path, "wt", encoding="utf-8") as file:
        file.write(text)
    return True


def json_solution(model: Any, results: Attributes) -> str:
    names = ("Status", "Runtime", "ObjVal", "ObjBound", "MIPGap", "IterCount", "NodeCount", "SolCount")
    values = {name: results.get(name.lower()) for name in names}
    known = {name: value for name, value in values.items() if value is not None}
    report: dict[str, Any] = {"SolutionInfo": known}
    if results.solution.objective is not None:
        report["Vars"] = [{"VarName": v.VarName, "X": v.X} for v in model.getVars() if v.X]
    return json.dumps(report)


def fixed(model: Any, results: Attributes) -> Any:
    """The linear model that is left when each integer variable keeps its value."""
    if results.formulation.general or any(v.kind.startswith("semi") for v in results.formulation.variables):
        raise Unsupported("fixed() on a model with general, quadratic, SOS or semi-continuous parts")
    linear = model.relax()
    for original, copy in zip(model.getVars(), linear.getVars(), strict=False):
        if original.VType != GRB.CONTINUOUS:
            copy.LB = copy.UB = original.X
    linear.update()
    return linear


def _conflict_as_lp(model: Any) -> str:
    with model.copy() as part, tempfile.TemporaryDirectory() as folder:
        part.setObjective(0)
        for name, members in (
            ("IISConstr", part.getConstrs()),
            ("IISQConstr", part.getQConstrs()),
            ("IISGenConstr", part.getGenConstrs()),
            ("IISSOS", part.getSOSs()),
        ):
            part.remove(
                [member for member, kept in zip(members, model.getAttr(name), strict=True) if not kept]
            )
        part.update()
        for original, copy in zip(model.getVars(), part.getVars(), strict=True):
            if not (original.IISLB or original.IISUB or part.getCol(copy).size() or part.IsMIP or part.IsQCP):
                part.remove(copy)
            elif copy.VType != GRB.BINARY:
                copy.LB = original.LB if original.IISLB else -GRB.INFINITY
                copy.UB = original.UB if original.IISUB else GRB.INFINITY
        path = Path(folder) / "conflict.lp"
        part.write(str(path))
        return path.read_text(encoding="utf-8")
