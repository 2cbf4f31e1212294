"""A computation as plain data, and its spelling in C++."""

from dataclasses import dataclass, field
from typing import NamedTuple

Offset = tuple[int, int, int]
HERE: Offset = (0, 0, 0)
MOST_AUTO_PARAMETERS = 9  # nvcc crashes on more.


class Name(NamedTuple):
    """An argument, a temporary, a position or a size."""

    identifier: str
    spelling: str
    temporary: bool = False
    flat: bool = False
    components: int = 0
    reduction: bool = False


class Access(NamedTuple):
    name: Name
    at: Offset = HERE
    any_level: bool = False


class Levels(NamedTuple):
    """The interval of a stage, and the offsets in k that stay within the column from there."""

    spelling: str
    down: int = 0
    up: int = 0
    single: bool = False


@dataclass
class Stage:
    levels: Levels | None = None
    region: list[str] = field(default_factory=list)
    declared: bool = False
    body: list[str] = field(default_factory=list)
    reads: list[Access] = field(default_factory=list)
    writes: list[Access] = field(default_factory=list)

    def names(self) -> list[Name]:
        return list(dict.fromkeys(access.name for access in self.writes + self.reads))

    def declaration(self, name: Name) -> str:
        reads = [access for access in self.reads if access.name == name]
        writes = [access.at[2] for access in self.writes if access.name == name]
        intent = "in" if not writes else "inout" if reads else "out"
        extent = ", ".join(span([access.at[axis] for access in reads]) for axis in range(3))
        any_level = str(any(access.any_level for access in reads)).lower()
        return f"{{st::intent::{intent}, {{{extent}}}, {any_level}, {span(writes)}}}"

    def functor(self, label: str) -> str:
        lines = [f"struct {label} {{"]
        if self.declared:
            lines.append("    static constexpr st::declaration accessors[] = {")
            lines += [f"        {self.declaration(name)}," for name in self.names()]
            lines.append("    };")
        types = ["auto"] * len(self.names())
        if len(types) > MOST_AUTO_PARAMETERS:
            types = [f"T{n}" for n in range(len(types))]
            lines.append(f"    template <{', '.join(f'class {each}' for each in types)}>")
        parameters = ", ".join(f"{kind} {name.identifier}" for kind, name in zip(types, self.names(), strict=True))
        lines.append(f"    STENCIL_FN void operator()({parameters}) const {{")
        lines += [f"        {line}" for line in self.body]
        return "\n".join([*lines, "    }", "};"])

    def spelling(self, label: str) -> str:
        limits = self.region + ([self.levels.spelling] if self.levels else [])
        arguments = ", ".join(name.identifier for name in self.names())
        return f"st::stage({label}{{}}, {arguments})" + (f".on({', '.join(limits)})" if limits else "")


@dataclass
class Pass:
    order: str
    stages: list[Stage] = field(default_factory=list)


@dataclass
class Program:
    passes: list[Pass] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)

    def stages(self) -> list[Stage]:
        return [stage for each in self.passes for stage in each.stages]

    def names(self) -> list[Name]:
        return list(dict.fromkeys(name for stage in self.stages() for name in stage.names()))

    def test_case(self, seed: int, backends: str, derivatives: bool) -> str:
        labels = {id(stage): f"stage_{n}" for n, stage in enumerate(self.stages())}
        passes = [
            f"\n    st::{each.order}("
            + ",".join(f"\n        {stage.spelling(labels[id(stage)])}" for stage in each.stages)
            + ")"
            for each in self.passes
        ]
        check = (
            f"has_derivatives<{backends}>(program)"
            if derivatives
            else f"matches_oracle<{backends}>(program, trial::shortest_column(program))"
        )
        hints = f".with({', '.join(self.hints)})" if self.hints else ""
        return "\n".join(
            [
                f"namespace seed_{seed} {{",
                *(stage.functor(labels[id(stage)]) for stage in self.stages()),
                *(f"constexpr auto {name.identifier} = {name.spelling};" for name in self.names()),
                f"constexpr auto program = st::computation({','.join(passes)}){hints};",
                f'TEST_CASE("seed {seed}") {{',
                f"    trial::{check};",
                "}",
                "}\n",
            ]
        )


def span(numbers: list[int]) -> str:
    return f"{{{min(numbers, default=0)}, {max(numbers, default=0)}}}"
