"""qbrain.h as data, for the generators of languages that cannot read C."""

import re
from dataclasses import dataclass, field

from tools.bindings import header

# A comment that shares the line with what it follows.
_TRAILING = r"(?:[ \t]*/\*(?P<after>(?:(?!\*/).)*)\*/)?"
_COMMENT = r"/\*(?P<comment>(?:(?!\*/).)*)\*/"
_STATEMENT = r"(?P<code>[^\s;{](?:\{[^}]*\}|[^;{])*);"


@dataclass(frozen=True)
class Variable:
    """A field or a parameter. `type` has no const, and `length` is that of an inline array."""

    name: str
    type: str
    pointers: int
    length: int | None
    doc: str


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    doc: str


@dataclass(frozen=True)
class Enum:
    name: str
    type: str
    members: list[Constant]
    doc: str


@dataclass(frozen=True)
class Struct:
    name: str
    fields: list[Variable]
    doc: str


@dataclass(frozen=True)
class Function:
    """The result is a variable that carries the function's name and comment."""

    result: Variable
    parameters: list[Variable]


@dataclass
class Api:
    aliases: dict[str, str] = field(default_factory=dict)
    callbacks: set[str] = field(default_factory=set)
    constants: dict[str, Constant] = field(default_factory=dict)
    enums: dict[str, Enum] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)


def _items(text: str, item: str) -> list[tuple[str, str]]:
    """Each match of `item`, with the comment directly above or beside it."""
    found = []
    above = ""
    for match in re.finditer(rf"(?P<gap>\n\n)|{_COMMENT}|{item}{_TRAILING}", text, re.DOTALL):
        if match["code"]:
            comment = re.sub(r"\n\s*\*", " ", f"{above} {match['after'] or ''}")
            found.append((match["code"].strip(), " ".join(comment.split())))
        above = match["comment"] or ""
    return found


def _variable(api: Api, code: str, doc: str = "") -> Variable:
    match = re.fullmatch(
        r"(\w+)(\**) (\w+)(?:\[(\w+)\])?", re.sub(r"\s*\bconst\b", "", code).strip()
    )
    if not match:
        raise ValueError(f"cannot read the declaration {code!r}")
    kind, stars, name, bound = match.groups()
    length = bound and (int(bound) if bound.isdigit() else api.constants[bound].value)
    return Variable(name, kind, len(stars), length or None, doc)


def _constants(body: str) -> list[Constant]:
    members = []
    for code, doc in _items(body, r"(?P<code>\w[^,/]*),?"):
        name, value = code.split("=")
        members.append(Constant(name.strip(), int(value, 0), doc))
    return members


def parse(text: str | None = None) -> Api:
    """Reads the header, or `text` in its style. What it cannot read is a ValueError."""
    api = Api()
    alias = None  # An enum straight after a typedef lists that type's values.
    for code, doc in _items(header.declarations() if text is None else text, _STATEMENT):
        previous, alias = alias, None
        if match := re.fullmatch(r"typedef (\w+) (\w+)", code):
            api.aliases[match[2]] = match[1]
            alias = Enum(match[2], match[1], [], doc)
        elif match := re.match(r"typedef [\w* ]+\(\*(\w+)\)", code):
            api.callbacks.add(match[1])
        elif match := re.fullmatch(r"enum \{(.*)\}", code, re.DOTALL):
            members = _constants(match[1])
            if previous and not doc:
                previous.members.extend(members)
                api.enums[previous.name] = previous
            else:
                api.constants |= {m.name: Constant(m.name, m.value, m.doc or doc) for m in members}
        elif match := re.fullmatch(r"typedef struct \w+ \{(.*)\} (\w+)", code, re.DOTALL):
            fields = [_variable(api, *item) for item in _items(match[1], _STATEMENT)]
            api.structs[match[2]] = Struct(match[2], fields, doc)
        elif match := re.fullmatch(r"([^(]+)\((.*)\)", code, re.DOTALL):
            result = _variable(api, match[1], doc)
            parameters = [_variable(api, p) for p in match[2].split(",") if p != "void"]
            api.functions[result.name] = Function(result, parameters)
        else:
            raise ValueError(f"cannot read the declaration {code!r}")
    return api
