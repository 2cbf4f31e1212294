"""Makes up one functor with mixed types, bound numbers, extreme constants and many branches.

Every value is a small multiple of a quarter, so no operation rounds, and the result must equal that of the same source
on plain C++ values in every bit. support/plain_trial.hpp says what is bound.
"""

import random

FLOATING = ["float", "double"]
ELEMENTS = [*FLOATING, "int", "std::int64_t", "std::uint8_t", "std::int16_t"]
PARAMETERS = ["first", "second", "a", "b", "c", "id", "k", "n", "wanted", "ticks", "count", "base", "p"]
BRANCH_COUNTS = [3, 7, 40, 5, 16, 8, 25, 1]
VARIABLES = ["x", "y", "z"]

# Each is exact only if the types are as in C++.
EXACT_TERMS = [
    "(base() + k() * 0.25 - base())",
    "(k() * 0.25 + 1073741824.5 - base())",
    "(id() - wanted())",
    "(id() == wanted() ? 2 : -1)",
    "(ticks() - p(&plain::settings::start))",
    "(k() < count() - 1 ? 1 : 0)",
    "(st::cast<int>(n()) / 2)",
    "(n() / 2.0)",
    "(p(&plain::settings::small) * p(&plain::settings::large))",
    "(p(&plain::settings::levels) * k() - n())",
]


class FunctorAuthor:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(f"functor {seed}")
        self.branches = BRANCH_COUNTS[(seed - 1) % len(BRANCH_COUNTS)]
        # Half are in single precision throughout, where a plain or bound double is most at risk.
        elements = ELEMENTS if seed % 2 == 0 else [each for each in ELEMENTS if each != "double"]
        floating = [each for each in elements if each in FLOATING]
        self.types = [self.chance.choice(floating if n in (0, 2) else elements) for n in range(5)]
        self.in_callee = False

    def constant(self) -> str:
        quarters = self.chance.randint(-8, 8)
        return self.chance.choice([str(quarters // 4), str(quarters / 4), f"{quarters / 4}F"])

    def load(self) -> str:
        return self.chance.choice("abc") + self.chance.choice(["()", "()", "(1)", "(-1)", "(0, 1)"])

    def operand(self) -> str:
        if self.chance.random() < 0.5:
            return self.load()
        return self.chance.choice(VARIABLES) + ("()" if self.in_callee else "")

    def term(self) -> str:
        kind = self.chance.randrange(12)
        if kind < 2 and not self.in_callee:
            return self.chance.choice(EXACT_TERMS)
        if kind == 2:
            power = self.chance.choice([130, 160, 600])
            return f"({self.operand()} * 0x1p-{power} * 0x1p{power})"
        if kind == 3:
            return f"st::floor(3 * st::exp(0.25 * {self.load()}) + 0.37)"  # Costly, so its arm is guarded.
        if kind == 4:
            return f"st::select({self.condition()}, {self.operand()}, {self.constant()})"
        if kind == 5:
            return f"({self.operand()} / 2)"
        if kind == 6:
            return f"{self.operand()} * {self.operand()}"
        return f"{self.constant()} * {self.operand()}"

    def expression(self, lowest: int = -8) -> str:
        terms = " + ".join(self.term() for _ in range(self.chance.randint(1, 2)))
        return f"st::clamp(st::floor(4 * ({terms})) * 0.25, {lowest}, 8)"

    def condition(self) -> str:
        comparison = self.chance.choice(["<", ">", "<=", ">=", "!="])
        single = f"{self.operand()} {comparison} {self.chance.choice([self.operand(), self.constant()])}"
        if self.chance.random() < 0.75:
            return single
        return f"({single} {self.chance.choice(['&&', '||'])} {self.load()} > {self.constant()})"

    def assignment(self) -> str:
        if self.in_callee:
            return f"{self.chance.choice([*VARIABLES, 'result'])}() = {self.expression()};"
        if self.chance.random() < 0.2:
            return f"{self.chance.choice(['first', 'second'])}() = {self.expression(0)};"
        return f"{self.chance.choice(VARIABLES)} = {self.expression()};"

    def call(self, branches: int) -> list[str]:
        self.in_callee = True
        body = self.block(branches)
        self.in_callee = False
        head = "st::call([](auto result, auto x, auto y, auto z, auto a, auto b, auto c) {"
        unused = "static_cast<void>(sizeof(result() + x() + y() + z() + a() + b() + c()));"
        return [f"w = {head}", *indented([unused, *body]), "}, x, y, z, a, b, c);"]

    def block(self, branches: int) -> list[str]:
        lines = [self.assignment()]
        while branches > 0:
            branches -= 1
            inner = self.chance.randint(0, min(branches, 3)) if self.chance.random() < 0.4 else 0
            branches -= inner
            kind = self.chance.randrange(10)
            if kind < 2 and not self.in_callee:
                lines += self.call(inner + 1)
            elif kind == 2 and inner == 0:
                lines.append(f"if ({self.condition()} && {self.load()} > 3) return;")
            elif kind < 6:
                first = self.chance.randint(0, inner)
                lines += [f"if ({self.condition()}) {{", *indented(self.block(first)), "} else {"]
                lines += [*indented(self.block(inner - first)), "}"]
            else:
                lines += [f"if ({self.condition()}) {{", *indented(self.block(inner)), "}"]
        return lines

    def test_case(self, seed: int, backends: str) -> str:
        body = [f"auto {name} = +{field}();" for name, field in zip(VARIABLES, "abc", strict=True)]
        body += ["auto w = 0.25 * a();", *self.block(self.branches)]
        body += [f"first() = x + y + w + {self.chance.choice(EXACT_TERMS)};", "if (z >= 0) second() = z;"]
        return "\n".join(
            [
                f"namespace functor_{seed} {{",
                "struct code {",
                f"    template <{', '.join(f'class T{n}' for n in range(len(PARAMETERS)))}>",
                "    STENCIL_FN void operator()("
                + ", ".join(f"[[maybe_unused]] T{n} {name}" for n, name in enumerate(PARAMETERS))
                + ") const {",
                *indented(indented(body)),
                "    }",
                "};",
                f'TEST_CASE_TEMPLATE("the functor of seed {seed}", Backend, {backends or "ALL_BACKENDS"}) {{',
                f"    plain::matches<code, {', '.join(self.types)}>(Backend{{}});",
                "}",
                "}\n",
            ]
        )


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
