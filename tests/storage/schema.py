"""Describe the saved keys, types and tensors. `python -m tests.storage.schema` prints the snapshot."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Annotated, Literal, TypeAliasType, get_args, get_origin, get_type_hints

from safetensors.numpy import load as load_tensors

from hydrogui.storage.migrations import MODEL_VERSION, PROJECT_VERSION
from hydrogui.storage.project_state import ProjectState


def describe_type(annotation, path, class_paths):
    """A dataclass is named by the first path that reaches it, so renaming a class changes nothing."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return describe_type(annotation.__value__, path, class_paths)
    if is_dataclass(annotation):
        return f"<{class_paths.setdefault(annotation, path)}>"
    if origin is Annotated:
        return f"npy[{get_args(arguments[0])[-1].__name__}]"
    if origin is Literal:
        return " | ".join(map(repr, arguments))
    parts = ["..." if argument is ... else describe_type(argument, path, class_paths) for argument in arguments]
    if origin is UnionType:
        return " | ".join(parts)
    return f"{origin.__name__}[{', '.join(parts)}]" if origin else annotation.__name__


def describe_schema(models):
    class_paths, lines, index = {ProjectState: "project"}, [], 0
    while index < len(class_paths):
        schema, path = list(class_paths.items())[index]
        annotations = get_type_hints(schema, include_extras=True)
        for name in sorted(field.name for field in fields(schema)):
            lines.append(f"{path}.{name}: {describe_type(annotations[name], f'{path}.{name}', class_paths)}")
        index += 1
    for method, model in models.items():
        lines += [f"tensor {method} {name}: {tensor.shape}" for name, tensor in load_tensors(model.weights).items()]
    return [f"# project format {PROJECT_VERSION}, model format {MODEL_VERSION}", *sorted(lines)]


if __name__ == "__main__":
    from pathlib import Path

    from hydrogui.storage.project_file import load_project

    project = load_project(Path(__file__).parents[1] / "saved" / "project_v1_complete.hydrogui")
    print(*describe_schema(project.dosing.models), sep="\n")
