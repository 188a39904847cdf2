"""All that is public, one fact on each line: in C, Python and JavaScript, and on the command line.

`python -m tests.compatibility.surface` adds what is new to the frozen lists. It removes nothing.
"""

import enum
import inspect
import re
from pathlib import Path

import click
import tinlatch
import tinlatch.gateway
from pycparser import c_ast
from tinlatch._cli import main
from tinlatch._core import lib

from lab.build import ROOT
from python import generate_binding
from tests.web import node as npm

FOLDER = Path(__file__).with_name("public")

# Amounts of memory. A program gets them from the headers, so their values may change.
_MEMORY = re.compile(
    r"_(WORKSPACE|PACKET|TRANSPORT|JOB)$|_VERSION"
    r"|_(SUITE|DESCRIPTOR|MEMORY|JOB|CHANNEL|KEYRING|SESSION|INITIATOR|RESPONDER)_SIZE$"
)
_PRIVATE_STRUCTS = ("tnl_guard",)
_PRIVATE_FIELDS = (
    ("tnl_config", "private_first_release"),
    ("tnl_element", "ask"),
    ("tnl_fleet", "check"),
)
# The package makes these; a program does not call their constructors.
_HANDED_OUT = (
    "Caller",
    "Config",
    "Connection",
    "Gateway",
    "NoiseHandshake",
    "NoiseTransport",
    "ResumptionRequest",
    "Server",
    "SignedPass",
    "Uplink",
    "Voucher",
)


def _nodes(node):
    yield node
    for child in node:
        yield from _nodes(child)


def _c_text(declaration):
    """Without the names of its parameters, which no caller depends on."""
    for node in _nodes(declaration):
        if isinstance(node, c_ast.ParamList):
            for inner in _nodes(node):
                if isinstance(inner, c_ast.TypeDecl):
                    inner.declname = None
    return generate_binding.c_text(declaration)


def c_constant(name, lib=lib):
    return name if _MEMORY.search(name) else f"{name} = {getattr(lib, name)}"


def c_facts(folder=ROOT / "include" / "tinlatch"):
    headers = sorted(folder.glob("*.h"))
    interface = generate_binding.read(headers)
    yield from (f"<tinlatch/{header.name}>" for header in headers)
    for adapter in sorted(folder.glob("adapters/*.h")):  # these need another library's headers
        yield f"<tinlatch/adapters/{adapter.name}>"
        text = adapter.read_text(encoding="utf-8")
        yield from re.findall(r"static inline (\w+ tnl_(?!private_)\w+\(.*?\))", text)
    yield from interface.macros
    yield from map(c_constant, interface.constants)
    for node in interface.declarations:
        body = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
        if isinstance(body, c_ast.Enum):
            yield from (c_constant(item.name) for item in body.values)
        elif isinstance(body, c_ast.Struct) and body.decls:
            if (name := node.name or body.name) not in _PRIVATE_STRUCTS:
                fields = (each for each in body.decls if (name, each.name) not in _PRIVATE_FIELDS)
                yield from (f"{name}: {_c_text(field)}" for field in fields)
        elif "tnl_private_" not in (text := _c_text(node)):
            yield text


def _fields(facts):
    structs = {}
    for name, field in (fact.split(": ") for fact in facts if ": " in fact):
        structs.setdefault(name, []).append(field)
    return structs


def rearranged(promised, facts):
    """The structs that do not begin with their promised fields, in the promised order."""
    now = _fields(facts)
    return [name for name, was in _fields(promised).items() if now.get(name, [])[: len(was)] != was]


def _signature(name, function):
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        default = parameter.default
        plain = isinstance(default, int | float | str | bytes | None) or default == ()
        suffix = "" if default is parameter.empty else f"={default!r}" if plain else "=..."
        repeats = "..." * (parameter.kind is parameter.VAR_POSITIONAL)
        parameters.append(parameter.name + repeats + suffix)
    return f"{'async ' * inspect.iscoroutinefunction(function)}{name}({', '.join(parameters)})"


def _class_facts(name, kind):
    yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-1] if _is_promised(base))
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in kind)
        return
    if {"__init__", "__new__"} & set(vars(kind)) and kind.__name__ not in _HANDED_OUT:
        yield _signature(name, kind)
    initializer = vars(kind).get("__init__")
    source = ""
    if inspect.isfunction(initializer) and not initializer.__code__.co_filename.startswith("<"):
        source = inspect.getsource(initializer)
    targets = " ".join(re.findall(r"(?m)^ +(self\.[^=(\n]*)=", source))
    attributes = {*re.findall(r"self\.(\w+)", targets), *inspect.get_annotations(kind)}
    private_bases = [base for base in kind.__mro__ if base.__name__.startswith("_")]
    inherited = {member for base in private_bases for member in vars(base)}
    for member in sorted({*vars(kind), *inherited, *attributes}):
        value = getattr(kind, member, None)
        if member in ("__aenter__", "__aiter__"):
            yield f"{name}.{member}"
        elif not member.startswith("_"):
            routine = inspect.isroutine(value) and member not in attributes
            yield _signature(f"{name}.{member}", value) if routine else f"{name}.{member}"


def _is_promised(base):
    return base.__name__ in (
        *tinlatch.__all__,
        "Exception",
        "ValueError",
        "Mapping",
        "bytes",
        "tuple",
    )


def python_facts():
    for module in (tinlatch, tinlatch.gateway):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            if inspect.isclass(value):
                yield f"class {name}"
                yield from _class_facts(name, value)
            elif callable(value):
                yield _signature(name, value)
            elif isinstance(value, tuple):
                yield from (f"{name} has {item}" for item in value)
            else:
                yield f"{name} = {value}"


def _command_facts(name, command):
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    words = [p.name.upper() + "..." * (p.nargs < 0) for p in arguments]
    for given in range(sum(p.required for p in arguments), len(words) + 1):
        yield " ".join([name, *words[:given]])
    options = [p for p in command.params if p not in arguments]
    if required := sorted(option.opts[-1] for option in options if option.required):
        yield f"{name} requires {' '.join(required)}"
    for option in options:
        long = f"{name} {option.opts[-1]}"
        yield from (f"{name} {flag}{' VALUE' * (not option.is_flag)}" for flag in option.opts)
        yield from (f"{long} takes {choice}" for choice in getattr(option.type, "choices", ()))
        if option.multiple:
            yield f"{long} repeats"
        defaults = option.default if isinstance(option.default, list | tuple) else [option.default]
        for default in defaults:
            if not option.is_flag and isinstance(default, int | float | str):
                yield f"{long} is {default} by default"


def command_facts(path="tinlatch", command=main):
    yield from _command_facts(path, command)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from command_facts(f"{path} {name}", command.get_command(context, name))


def javascript_facts():
    npm.make("build")
    return npm.output(npm.JS, "node", "scripts/surface.js").splitlines()


LISTS = {
    "c": c_facts,
    "python": python_facts,
    "commands": command_facts,
    "javascript": javascript_facts,
}


def _written(name):
    return (FOLDER / f"{name}.txt").read_text(encoding="utf-8")


def frozen(name):
    """The length of an array may be written as a constant, which is frozen too."""
    text = _written(name)
    values = dict(re.findall(r"(?m)^(TNL_\w+) = (\d+)$", text))
    return re.sub(r"(?<=\[)TNL_\w+(?=\])", lambda match: values[match[0]], text).splitlines()


def _parameters(signature):
    positional, _, named = signature.partition("(")[2][:-1].partition("*")
    return [[item for item in part.split(", ") if item] for part in (positional, named)]


def extends(new, old):
    """Whether each call that fits the old Python signature means the same under the new."""
    if "(" not in old or new.partition("(")[0] != old.partition("(")[0]:
        return False
    (positional, named), (was_positional, was_named) = _parameters(new), _parameters(old)
    count = len(was_positional)
    added = {*positional[count:], *named} - set(was_named)
    return (
        len(positional) >= count
        and all(
            was in (now, now.split("=")[0])
            for was, now in zip(was_positional, positional, strict=False)
        )
        and set(was_named) <= {*positional[count:], *named}
        and all("=" in parameter for parameter in added)
    )


def broken(promised, facts, signatures=False):
    """The promised facts that no longer hold."""
    gone = [fact for fact in promised if fact not in facts]
    return [old for old in gone if not (signatures and any(extends(new, old) for new in facts))]


if __name__ == "__main__":
    for list_name, find in LISTS.items():
        known = set(frozen(list_name))
        added = "".join(f"{fact}\n" for fact in dict.fromkeys(find()) if fact not in known)
        (FOLDER / f"{list_name}.txt").write_text(_written(list_name) + added, "utf-8")
