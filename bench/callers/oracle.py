"""Prints the functions of the given files, with the calls that their syntax trees tie to them.

A name is followed through imports. A method is tied to calls on self or on its class, and to
calls on anything else if no other class in the repository, and no built-in type, has its name.
"""

import ast
import collections
import io
import json
import pathlib
import sys

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BUILT_IN = {name for kind in (str, bytes, list, dict, set, io.StringIO, pathlib.Path) for name in dir(kind)}

root, edited = pathlib.Path(sys.argv[1]), sys.argv[2:]
trees = {}
for file in sorted(root.rglob("*.py")):
    try:
        trees[file.relative_to(root).as_posix()] = ast.parse(file.read_bytes())
    except (SyntaxError, OSError):
        pass


def module_of(file):
    return file.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


# A module's names lead to a definition's node, or to a dotted name elsewhere.
scopes = {module_of(file): {} for file in trees}
stars = collections.defaultdict(list)
methods = collections.defaultdict(list)
for file, tree in trees.items():
    module = module_of(file)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.split(".")[0]
                scopes[module][alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            package = file.removeprefix("src/").split("/")[: -node.level] if node.level else []
            source = ".".join(package + ([node.module] if node.module else []))
            for alias in node.names:
                if alias.name == "*":
                    stars[module].append(source)
                else:
                    scopes[module][alias.asname or alias.name] = f"{source}.{alias.name}"
        elif isinstance(node, ast.ClassDef):
            for member in node.body:
                if isinstance(member, FUNCTIONS):
                    methods[member.name].append(member)
    for node in tree.body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            scopes[module][node.name] = node


def member_of(holder, name, depth=0):
    """Returns the node or module that a class or module has under a name."""
    if isinstance(holder, ast.ClassDef):
        return next((m for m in reversed(holder.body) if isinstance(m, FUNCTIONS) and m.name == name), None)
    if holder not in scopes or depth > 8:
        return None
    found = scopes[holder].get(name)
    if isinstance(found, str) and found not in scopes:
        source, _, last = found.rpartition(".")
        return member_of(source, last, depth + 1) or found
    if not found and f"{holder}.{name}" in scopes:
        return f"{holder}.{name}"
    return found or next(filter(None, (member_of(star, name, depth + 1) for star in stars[holder])), None)


def resolve(node, module, owner):
    if isinstance(node, ast.Name):
        return owner if node.id in ("self", "cls") else member_of(module, node.id)
    if not isinstance(node, ast.Attribute):
        return None
    holder = resolve(node.value, module, owner)
    found = member_of(holder, node.attr)
    if not found and not isinstance(holder, str) and len(methods[node.attr]) == 1 and node.attr not in BUILT_IN:
        return methods[node.attr][0]
    return found


functions = {}
for file in edited:
    for top in trees[file].body if file in trees else []:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, FUNCTIONS):
                functions[node] = {"file": file, "name": node.name, "first": node.lineno, "head": node.lineno, "last": node.end_lineno, "calls": []}


def visit(node, file, owner):
    if isinstance(node, ast.Call):
        target = resolve(node.func, module_of(file), owner)
        if isinstance(target, ast.ClassDef):
            target = member_of(target, "__init__")
        if target in functions:
            functions[target]["calls"].append({"file": file, "line": node.func.end_lineno})
    for child in ast.iter_child_nodes(node):
        visit(child, file, node if isinstance(node, ast.ClassDef) else owner)


for file, tree in trees.items():
    visit(tree, file, None)
print(json.dumps(list(functions.values())))
