"""What a test calls each definition of an alias: `a`, `a@2`, `MACRO.a` or `MACRO.a@2`."""

from collections import Counter

from pigunit_py.plan.model import Model
from pigunit_py.plan.operators import Operator
from pigunit_py.plan.syntax import MACRO, RENAME, Node, Statement


class Names:
    def __init__(self, model: Model) -> None:
        statements = [each for each in model.statements() if each.span]
        self._model = model
        self._macros = {each.name: each for each in statements if each.verb == MACRO}
        self._counts: Counter[str] = Counter()
        self._numbered: dict[Node, tuple[str, int]] = {}
        for statement in statements:
            for alias in statement.outputs:
                name = self._in_scope(alias.text, statement)
                self._counts[name] += 1
                self._numbered[alias] = name, self._counts[name]

    def in_given(self, operator: Operator) -> str:
        """There, `a` alone means the first definition. It is "" for a statement in brackets."""
        name, number = self._of(operator)
        return name if number == 1 else f"{name}@{number}"

    def in_expected(self, operator: Operator) -> str:
        """There, `a` alone means the last definition."""
        name, number = self._of(operator)
        return name if number >= self._counts[name] else f"{name}@{number}"

    def relations(self) -> dict[str, Operator]:
        """By every name that `in_expected` may give, and `a@1` too. `b = a;` gives a second name to `a`."""
        operators: dict[Statement | None, list[Operator]] = {}
        for operator in self._model.operators:
            operators.setdefault(operator.statement, []).append(operator)
        found: dict[str, Operator] = {}
        for statement in self._model.statements():
            defined = [(self._of(each), each) for each in operators.get(statement, ())]
            if statement.verb == RENAME and statement.span:
                source = found.get(self._in_scope(statement.inputs[0].text, statement))
                defined += [(self._numbered[statement.outputs[0]], source)] if source else []
            for (name, number), operator in defined:
                found |= {name: operator, f"{name}@{number}": operator} if name else {}
        return found

    def _in_scope(self, alias: str, statement: Statement) -> str:
        for call in statement.calls[-1:]:
            definition = self._macros[call.name].clause.child(MACRO)
            assert definition
            returns = dict(zip((each.text for each in call.outputs), definition.children[1].children))
            return f"{call.name}.{returns[alias].text if alias in returns else alias}"
        return alias

    def _of(self, operator: Operator) -> tuple[str, int]:
        """What a macro returns goes by its name in the caller."""
        statement = operator.statement
        outputs = statement.outputs if statement else []
        alias = next((each for each in outputs if each is operator.node or len(outputs) == 1), None)
        if not (statement and alias and statement.span) or operator.alias is None:
            return "", 1
        for call in reversed(statement.calls):
            inside = [each for one in call.body for each in one.outputs if each.text == alias.text]
            outside = [each for each in call.outputs if each.text == alias.text]
            if not outside or alias is not inside[-1]:
                break
            alias = outside[0]
        return self._numbered[alias]
