"""Makes up computations that the library must accept."""

import random
from enum import IntEnum

from program import HERE, Access, Levels, Name, Offset, Pass, Program, Stage


def argument(identifier: str, role: str = "") -> Name:
    """The role is one of support/roles.hpp."""
    label = f"{identifier}:{role}" if role else identifier
    return Name(
        identifier,
        f'st::arg<"{label}">{{}}',
        flat=role == "ij",
        components=3 if role == "3" else 0,
        reduction=role.partition("_")[0] in ("sum", "exact", "min", "max"),
    )


INPUTS = [argument("a"), argument("b")]
RARE_INPUTS = [argument(f"on_{axes}", axes) for axes in ("i", "j", "k", "ij", "ik", "jk", "number")]
FIELDS = [argument("u"), argument("v"), argument("w")]
RARE_OUTPUTS = [argument("plane", "ij"), argument("vector", "3")]
RARE_OUTPUTS += [argument(f"total_{kind}", kind) for kind in ("sum", "min", "max", "exact")]
RARE_OUTPUTS += [argument(f"total_{kind}", kind) for kind in ("sum_k", "min_k", "sum_ij", "max_ij")]
PILE = argument("pile")
# Arrays that lack some of the domain, with the points that they have.
SMALLER = [(argument(f"cells_{x}", f"cells_{x}"), x, "0, -1") for x in "ijk"]
SMALLER += [(argument(f"slab_{x}", f"slab_{x}"), x, "-4, st::end") for x in "ijk"]
TEMPORARIES = [Name(f"t{n}", f'st::temporary<"t{n}">{{}}', temporary=True) for n in range(4)]
RARE_TEMPORARIES = [
    Name("sheet", 'st::temporary<"sheet", st::precision, st::axes::ij>{}', temporary=True, flat=True),
    Name("triple", 'st::temporary<"triple", st::precision[3]>{}', temporary=True, components=3),
]
BUILT_INS = {
    name: Name(name, f"st::{name}") for kind in ("position", "size") for name in (f"{kind}_{x}" for x in "ijk")
}

FAR = 2  # The greatest offset.
REACH = 10  # The oracle's margin holds this much.


def between(lower: int, upper: int | None) -> Levels:
    """An upper bound of None is the end."""
    return Levels(
        f"st::interval<{lower}, {'st::end' if upper is None else upper}>",
        down=FAR if lower < 0 else min(lower, FAR),
        up=0 if upper is None else FAR if upper > 0 else min(-upper, FAR),
        single=(upper or 0) - lower == 1,
    )


INTERVALS = [between(lower, upper) for lower in (0, 1, 2) for upper in (None, -1, -2)]
INTERVALS += [between(*bounds) for bounds in ((0, 1), (0, 2), (1, 2), (-1, None), (-2, -1), (-2, None))]
FROM, TO = 'st::arg<"from:int">{}', 'st::arg<"to:int">{}'
GIVEN_INTERVALS = [
    Levels(f"st::interval<{FROM}, st::end>"),
    Levels(f"st::interval<1, {TO}>", down=1),
    Levels(f"st::interval<{FROM} + 1, -1>", up=1),
    Levels(f"st::interval<{FROM}, {TO} + 2>"),
    Levels('st::interval<st::end - st::arg<"depth:length">{}, st::end>'),
]
RANGES = ["0, 1", "0, 3", "1, -1", "5, -3", "-1, st::end", "-2, st::end", "2, st::end + 2", "st::begin - 1, 2"]
RANGES += ["st::begin - 2, 0", "st::end, st::end + 1", "0, 5", "-6, st::end"]
GIVEN_RANGES = ["0, {length}", "st::end - {length}, st::end + 1", "{bound} - 1, st::end", "{length}, {bound}"]
HOMES = ["inlined", "ij_cache", "k_cache", "column", "stored"]


def given_range(axis: str, pattern: str) -> str:
    length, bound = (f'st::arg<"{kind}_{axis}:{kind}_{axis}">{{}}' for kind in ("length", "int"))
    return pattern.format(length=length, bound=bound)


class Known(IntEnum):
    """On which levels a temporary can be read."""

    NOWHERE = 0
    BEHIND = 1  # Those that the present sweep has reached.
    COLUMN = 2
    ANYWHERE = 3


class Author:
    def __init__(self, chance: random.Random, has_adjoint: bool) -> None:
        self.has_adjoint = has_adjoint
        self.chance = chance
        self.program = Program()
        self.written: dict[Name, Known] = {}  # The latest comes last.
        self.bounded: set[Name] = set()  # Never known beyond the column.
        self.stage = Stage()
        self.targets: list[Name] = []
        self.step = 0  # 1 in a forward sweep, -1 in a backward one.
        # A program is either plain, as most real ones are, or full of the rarer constructs.
        self.rare = chance.choice([0.0, 0.1, 0.2, 0.3])

    def odds(self, probability: float) -> bool:
        return self.chance.random() < probability

    def computes_index(self, probability: float) -> bool:
        return self.odds(probability) and not self.has_adjoint

    def known(self, name: Name) -> Known:
        return self.written.get(name, Known.NOWHERE) if name.temporary else Known.ANYWHERE

    def write_program(self) -> Program:
        count = self.chance.randint(1, 3)
        for number in range(count):
            self.step = self.chance.choice([0, 0, 1, -1])
            self.program.passes.append(Pass(["parallel", "forward", "backward"][self.step]))
            for _ in range(self.chance.randint(1, 4 if count == 1 else 3)):
                self.add_any_stage()
            if number == count - 1:
                self.add_stage([self.chance.choice(FIELDS)], self.any_levels())
            self.written = {name: max(known, Known.COLUMN) for name, known in self.written.items()}
        for name in self.program.names():
            if name.temporary and self.odds(0.2):
                self.program.hints.append(f"st::hint::keep<st::home::{self.chance.choice(HOMES)}>({name.identifier})")
        if self.odds(0.08):
            self.program.hints.append("st::hint::no_fusion")
        return self.program

    def any_target(self) -> Name:
        if self.odds(0.62):
            return self.chance.choice(RARE_TEMPORARIES if self.odds(self.rare) else TEMPORARIES)
        return self.chance.choice(RARE_OUTPUTS if self.odds(2 * self.rare) else FIELDS)

    def any_levels(self) -> Levels | None:
        if self.odds(self.rare / 2):
            return self.chance.choice(GIVEN_INTERVALS)
        return self.chance.choice(INTERVALS) if self.odds(0.6 if self.step else 0.35) else None

    def any_region(self, axis: str) -> str:
        given = given_range(axis, self.chance.choice(GIVEN_RANGES))
        return f"st::interval_{axis}<{given if self.odds(0.3) else self.chance.choice(RANGES)}>"

    def add_smaller_array(self) -> None:
        """It is used at the point itself, by a stage that computes no temporary."""
        name, axis, points = self.chance.choice(SMALLER)
        self.stage = (
            Stage(Levels(f"st::interval<{points}>")) if axis == "k" else Stage(None, [f"st::interval_{axis}<{points}>"])
        )
        self.targets = [self.chance.choice(FIELDS)]
        if self.odds(0.7):
            self.stage.writes.append(Access(name))
            self.stage.body.append(f"{name.identifier}() = 0.5 * {self.read(name)} + {self.expression()};")
        self.stage.writes.append(Access(self.targets[0]))
        self.stage.body.append(f"{self.read(self.targets[0])} += 0.3 * {self.read(name)};")
        self.program.passes[-1].stages.append(self.stage)

    def add_pile(self) -> None:
        """A stage of a sweep that writes and reads its own column at computed levels."""
        self.stage = Stage(self.any_levels(), writes=[Access(PILE, any_level=True)])
        self.targets = [PILE]
        self.stage.reads.append(Access(PILE, any_level=True))
        for _ in range(self.chance.randint(1, 3)):
            first, second = (f"pile(0, 0, {self.computed_level()})" if self.odds(0.6) else "pile()" for _ in "12")
            statement = f"{first} = 0.4 * {second} + {self.expression()};"
            self.stage.body.append(f"if ({self.condition()}) {statement}" if self.odds(0.3) else statement)
        self.program.passes[-1].stages.append(self.stage)
        self.note_written(PILE, Known.ANYWHERE)

    def add_any_stage(self) -> None:
        if self.odds(self.rare / 2):
            self.add_smaller_array()
        elif self.step and self.computes_index(self.rare):
            self.add_pile()
        else:
            self.add_plain_stage()

    def add_plain_stage(self) -> None:
        targets = list(dict.fromkeys(self.any_target() for _ in range(self.chance.choice([1, 1, 1, 2]))))
        if any(name.flat for name in targets) and not self.step:
            flat = [name for name in targets if name.flat or self.known(name)]
            self.add_stage(flat, self.chance.choice([levels for levels in INTERVALS if levels.single]))
        elif all(self.known(name) for name in targets):
            axes = self.chance.choice(["i", "j", "ij"]) if self.odds(1.5 * self.rare) else ""
            self.add_stage(targets, self.any_levels(), [self.any_region(x) for x in axes])
        else:
            self.add_first_writers(targets)

    def add_first_writers(self, targets: list[Name]) -> None:
        """Together they cover every point, as a temporary's first writers must."""
        cut = self.chance.choice([1, 2, -1, -2])
        if self.odds(self.rare):
            axis = self.chance.choice("ij")
            self.add_stage(targets, None, [f"st::interval_{axis}<st::begin - {REACH + 1}, {cut}>"], defines=False)
            self.add_stage(targets, None, [f"st::interval_{axis}<{cut}, st::end + {REACH + 1}>"])
        elif self.odds(0.7 if self.step else 0.2):
            halves = [between(0, cut), between(cut, None)][:: self.step or 1]
            self.add_stage(targets, halves[0], defines=False)
            self.add_stage(targets, halves[1], recurs=self.step != 0)
        else:
            self.add_stage(targets, None)

    def add_stage(
        self,
        targets: list[Name],
        levels: Levels | None,
        region: list[str] | None = None,
        defines: bool = True,
        recurs: bool = False,
    ) -> None:
        self.stage = Stage(levels, region or [], declared=self.odds(self.rare / 2) and not self.has_adjoint)
        self.targets = targets
        for name in targets:
            for index in [f"[{n}]" for n in range(name.components)] or [""]:
                if not (index and self.known(name) and self.stage.writes and self.odds(0.4)):
                    self.add_statement(name, index, recurs and not name.reduction)
        searched = {read.name for read in self.stage.reads if read.any_level}
        if any(read.name in searched and not read.any_level for read in self.stage.reads):
            self.stage.declared = False  # A declaration has any level or an extent in k, and not both.
        self.program.passes[-1].stages.append(self.stage)

        sources = [self.known(read.name) for read in self.stage.reads if not read.any_level and not read.name.flat]
        result = Known.BEHIND if self.step else Known.COLUMN if levels else min(sources, default=Known.ANYWHERE)
        for name in targets:
            before = self.known(name)
            if before and (self.step or levels):
                self.note_written(name, before)
            elif before or defines:
                self.note_written(name, min(before or result, result))
            elif result == Known.COLUMN and not levels:
                # The other half of the plane is still to come, and may not be known further than this one.
                self.bounded.add(name)

    def note_written(self, name: Name, known: Known) -> None:
        self.written.pop(name, None)
        self.written[name] = min(known, Known.COLUMN) if name in self.bounded else known

    def add_statement(self, name: Name, index: str, recurs: bool) -> None:
        at = HERE
        levels = self.stage.levels
        has_levels = self.known(name) and not (name.flat or name.reduction)
        if self.step and levels in INTERVALS and has_levels and not recurs and self.odds(self.rare):
            at = (0, 0, self.chance.choice(self.vertical_offsets(name, within=True)))
        target = spelled(name, index, at)
        value = self.expression()
        if recurs:
            value += f" + 0.4 * {self.read(name, index, (0, 0, -self.step))}"
        self.stage.writes.append(Access(name, at))
        assign = "="
        if self.known(name) and not name.reduction and self.odds(0.2):
            assign = "+="
            self.read(name, index, at)
        if self.odds(0.75):
            self.stage.body.append(f"{target} {assign} {value};")
            return
        self.stage.body.append(f"if ({self.condition()}) {target} {assign} {value};")
        if self.odds(0.5):
            self.stage.body.append(f"else {target} = {self.expression()};")

    def weight(self) -> str:
        """Of many digits, so that no comparison turns on rounding."""
        return f"{self.chance.choice([-1, 1]) * self.chance.uniform(0.1, 0.45):.5f}"

    def condition(self) -> str:
        return f"{self.operand()} {self.chance.choice('<>')} {self.weight()}"

    def expression(self) -> str:
        return " + ".join(f"{self.weight()} * {self.term()}" for _ in range(self.chance.randint(1, 3)))

    def term(self) -> str:
        kind = self.chance.randrange(14)
        if kind == 0:
            return f"st::select({self.condition()}, {self.operand()}, {self.weight()})"
        if kind == 1:
            return f"st::sin({self.operand()} * {self.operand()})"  # Costly, so not recomputed.
        if kind == 2:
            return f"st::max({self.operand()}, {self.operand()})"
        if self.odds(self.rare / 3):
            return f"0.05 * {self.read(self.chance.choice(list(BUILT_INS.values())))}"
        return self.operand()

    def any_source(self) -> Name:
        recent = [name for name in self.written if not name.reduction]
        if recent and self.odds(0.65):
            return recent[-1] if self.odds(0.5) else self.chance.choice(recent)
        return self.chance.choice(RARE_INPUTS + RARE_OUTPUTS[:2] if self.odds(self.rare) else INPUTS + FIELDS)

    def vertical_offsets(self, name: Name, within: bool) -> list[int]:
        levels = self.stage.levels or Levels("")
        offsets = range(-levels.down, levels.up + 1) if within else range(-FAR, FAR + 1)
        return [k for k in offsets if self.known(name) != Known.BEHIND or k * self.step <= 0]

    def operand(self) -> str:
        name = self.any_source()
        own = name in self.targets
        i, j = (self.chance.choice([-2, -1, -1, 1, 1, 2]) if not own and self.odds(0.25) else 0 for _ in "ij")
        k = 0
        if self.odds(0.4) and not (own and (name.flat or not self.step)):
            k = self.chance.choice(self.vertical_offsets(name, within=self.known(name) != Known.ANYWHERE))
        index = ""
        if name.components:
            index = f"[{self.index_below('3') if self.computes_index(0.25) else self.chance.randrange(3)}]"
        if not own and self.computes_index(self.rare / 3):
            self.stage.reads.append(Access(name, (i, j, 0), any_level=True))
            return f"{name.identifier}{index}({i}, {j}, {self.computed_level()})"
        if not own and self.odds(self.rare / 3):
            self.stage.reads += [Access(name, (i, j, k)), Access(name, (i + 1, j, k))]
            return f"st::call(blend<1>{{}}, {{{i}, {j}, {k}}}, {name.identifier}{index})"
        return self.read(name, index, (i, j, k))

    def index_below(self, limit: str) -> str:
        return f"st::cast<int>(0.98713 * st::abs({self.read(self.chance.choice(INPUTS))}) * {limit})"

    def computed_level(self) -> str:
        if self.odds(0.4):
            return self.chance.choice(["st::level(0)", "st::level(st::end - 1)"])
        level = self.index_below(self.read(BUILT_INS["size_k"]))
        return f"st::level({level})" if self.odds(0.5) else f"{level} - {self.read(BUILT_INS['position_k'])}"

    def read(self, name: Name, index: str = "", at: Offset = HERE) -> str:
        self.stage.reads.append(Access(name, at))
        return spelled(name, index, at)


def spelled(name: Name, index: str, at: Offset) -> str:
    return f"{name.identifier}{index}{'()' if at == HERE else at}"


def stays_within_reach(program: Program) -> bool:
    """Follows the reads back from every stage. A sweep that feeds a temporary back sideways never settles."""
    placed = [(each, stage) for each in program.passes for stage in each.stages]
    reach = [[0, 0, 0] for _ in placed]
    changed = True
    while changed:
        changed = False
        for r, (reader_pass, reader) in enumerate(placed):
            for read in reader.reads:
                needed = [far + abs(step) for far, step in zip(reach[r], read.at, strict=True)]
                if max(needed) > REACH:
                    return False
                for w, (writer_pass, writer) in enumerate(placed):
                    sweep = writer_pass.order != "parallel"
                    feeds = read.name.temporary and any(write.name == read.name for write in writer.writes)
                    if feeds and (w < r or (sweep and writer_pass is reader_pass)):
                        wider = [max(pair) for pair in zip(reach[w], needed, strict=True)]
                        wider[2] = 0 if sweep or writer.levels else wider[2]
                        changed = changed or wider != reach[w]
                        reach[w] = wider
    return True


def program_for(seed: int, has_adjoint: bool) -> Program:
    chance = random.Random(seed)
    while not stays_within_reach(program := Author(chance, has_adjoint).write_program()):
        pass
    return program
