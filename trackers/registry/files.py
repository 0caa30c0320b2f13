"""Trackers in a user's file, found by reading it and not by running it."""

import ast
from pathlib import Path

from ...datasets import InputError, UsageError
from .spec import TrackerSpec


def file_spec(path: Path, name: str | None) -> TrackerSpec:
    """The class `name`, by its own or its registered name. Without a name, the file's only tracker."""
    if not path.is_file():
        raise UsageError(f"{path}: no such tracker file")
    try:
        tree = ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from error
    labels = {
        node.name: _registered_name(node) or node.name
        for node in tree.body
        if isinstance(node, ast.ClassDef) and (_registered_name(node) or _has_interface(node))
    }
    if not name:
        if len(labels) != 1:
            raise UsageError(f"{path}: name the class, as in {path}:{next(iter(labels), 'Class')}")
        (name,) = labels
    if name not in labels:
        name = next((cls for cls, label in labels.items() if label == name), name)
    return TrackerSpec(labels.get(name, name), f"{path.resolve()}:{name}")


def _registered_name(node: ast.ClassDef) -> str | None:
    for decorator in node.decorator_list:
        match decorator:
            case ast.Call(
                ast.Name("register") | ast.Attribute(attr="register"), [ast.Constant(str() as name)]
            ):
                return name
    return None


def _has_interface(node: ast.ClassDef) -> bool:
    return {"init", "update"} <= {item.name for item in node.body if isinstance(item, ast.FunctionDef)}
