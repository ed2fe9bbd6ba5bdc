"""Builds, for a task, the pydantic model that a user of a peer would write."""

import datetime
import ipaddress
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, EmailStr, Field, create_model, model_validator

Json = dict[str, Any]
Checks = dict[str, Callable[[Any], Any]]  # by JSON Pointer, with * for every item

TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict, "array": list}
FORMATS = {"date": datetime.date, "date-time": datetime.datetime, "email": EmailStr, "ipv4": ipaddress.IPv4Address}
KEYWORDS = {
    "description": "description",
    "pattern": "pattern",
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "minItems": "min_length",
}
STRUCTURE = {"type", "enum", "format", "items", "properties", "required", "additionalProperties", "default"}


def model_for(task: Json, check_source: Callable[[str, Any], Any]) -> type[BaseModel]:
    def check_rules(self: BaseModel) -> BaseModel:
        errors = [e for rule in task.get("rules", []) if (e := broken(rule, self.model_dump(mode="json")))]
        if errors:
            raise ValueError("\n".join(errors))
        return self

    validators = {"check_rules": model_validator(mode="after")(check_rules)}
    checks = {path: partial(check_source, task["source"]) for path in task.get("copied", [])}
    return create_model("Output", __base__=object_model("Output", task["schema"], "", checks), __validators__=validators)


def object_model(name: str, schema: Json, path: str, checks: Checks) -> type[BaseModel]:
    fields = {}
    for key, member in schema["properties"].items():
        default = ... if key in schema.get("required", []) else member.get("default")
        fields[key] = (annotation(key, member, f"{path}/{key}", checks, nullable=default is None), default)
    # pydantic's default drops an undeclared key, where the other strategies have to ask again.
    return create_model(name, **fields)


def annotation(name: str, schema: Json, path: str, checks: Checks, nullable: bool = False) -> Any:
    if unknown := schema.keys() - KEYWORDS.keys() - STRUCTURE:
        raise NotImplementedError(f"{name}: no pydantic form for {sorted(unknown)}")
    if "enum" in schema:
        base = Literal[tuple(schema["enum"])]
    elif "properties" in schema:
        base = object_model(name.title().replace("_", ""), schema, path, checks)
    elif "items" in schema:
        base = list[annotation(name, schema["items"], f"{path}/*", checks)]
    elif "format" in schema:
        base = FORMATS[schema["format"]]
    else:
        base = TYPES.get(schema.get("type"), Any)
    if check := checks.get(path):
        base = Annotated[base, AfterValidator(lambda value: check(value))]
    limits = {KEYWORDS[k]: v for k, v in schema.items() if k in KEYWORDS}
    return Annotated[base | None if nullable else base, Field(**limits)]


def broken(rule: Json, value: Json) -> str | None:
    """Words a broken rule as the Go program does."""
    if "sum" in rule:
        total = sum(term for path in rule["sum"] for term in look_up(value, path))
        stated = sum(look_up(value, rule["equals"]))
        if abs(total - stated) > 1e-6:
            return f"the sum of {' + '.join(rule['sum'])} is {total:.12g}, but {rule['equals']} is {stated:.12g}"
        return None
    for earlier, later in zip(rule["ascending"], rule["ascending"][1:]):
        for a in look_up(value, earlier):
            for b in look_up(value, later):
                if a >= b:
                    return f"{earlier} ({a}) must come before {later} ({b})"
    return None


def look_up(value: Json, path: str) -> list[Any]:
    found = [value]
    for step in path.split("/")[1:]:
        found = [child for parent in found for child in (parent if step == "*" else [parent[step]])]
    return found
