"""Small, wrong edits to the code between the solution markers."""

import ast
from collections import Counter
from collections.abc import Iterator

SWAPS = {
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
DROPPED = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete, ast.Raise, ast.Break, ast.Continue)


def mutants(source: str) -> dict[str, str]:
    """Each mutant's source, under a name that says what changed and has no line number."""
    lines, seen, found = source.encode().splitlines(keepends=True), Counter(), {}
    inside = _solution_lines(source)
    nodes = [node for node in ast.walk(ast.parse(source)) if getattr(node, "lineno", 0) in inside]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        for text in _edits(node):
            before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :]
            piece = text if isinstance(node, ast.stmt) else f"({text})"
            line = lines[node.lineno - 1].decode().split("  #")[0].strip()
            name = f"{line} :: {ast.unparse(node)[:40]} -> {text[:40]}"
            name = f"{line} :: dropped" if text == "pass" else name
            seen[name] += 1
            name += f" ({seen[name]})" * (seen[name] > 1)
            found[name] = b"".join(
                [before, piece.encode(), after, *lines[node.end_lineno :]]
            ).decode()
    return found


def _solution_lines(source: str) -> set[int]:
    inside, numbers = False, set()
    for number, line in enumerate(source.splitlines(), 1):
        if line.strip().startswith("### "):
            inside = line.strip() == "### BEGIN SOLUTION"
        elif inside:
            numbers.add(number)
    return numbers


def _edits(node: ast.AST) -> Iterator[str]:
    def changed(**fields: object) -> str:
        return ast.unparse(type(node)(**(dict(ast.iter_fields(node)) | fields)))

    match node:
        case ast.Expr(ast.Constant()):
            return
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                for other in SWAPS[type(op)]:
                    yield changed(ops=[*ops[:place], other(), *ops[place + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (changed(op=other()) for other in SWAPS.get(type(op), ()))
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            yield ast.unparse(operand)
        case ast.Constant(bool(value)):
            yield str(not value)
        case ast.Constant(int(value) | float(value)):
            yield str(value + 1)
        case ast.Name("min" | "max" as name):
            yield "min" if name == "max" else "max"
        case ast.Break():
            yield "continue"
        case ast.Continue():
            yield "break"
    if isinstance(node, DROPPED):
        yield "pass"
