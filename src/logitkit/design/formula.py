"""Formulas: formulaic's grammar gives the terms, and none of its evaluation is used."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from logitkit.base.errors import LogitkitError
from logitkit.base.words import in_formula, kind_of, quote
from logitkit.design.expressions import Expression, column, is_one_call, parse_expression

LONGEST = 100_000
MOST_TERMS = 5_000
# The terms that an operator may form on the way, before equal ones are merged.
MOST_PRODUCTS = 200_000
HIGHEST_ORDER = 8
EXAMPLE = '"died ~ age + sex"'


@dataclass(frozen=True, eq=False)
class Formula:
    """A term is the product of its predictors. Terms are sorted by how many they have."""

    text: str
    response: Expression
    intercept: bool
    terms: tuple[tuple[Expression, ...], ...]
    removed: tuple[str, ...] = ()
    """Columns that the formula names only to take them out."""
    given: tuple[str, ...] = ()
    """The names that x1, x2, ... had in the table that was given as X."""

    @cached_property
    def predictors(self) -> dict[str, Expression]:
        return {part.text: part for term in self.terms for part in term}

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The columns that the predictors are made from."""
        return tuple(dict.fromkeys(c for part in self.predictors.values() for c in part.columns))


def spelling(*predictors: Expression) -> str:
    """The product of these as a formula must spell it. Its name has no backticks or braces."""
    return ":".join(map(_spelled, predictors))


def _spelled(predictor: Expression) -> str:
    text = predictor.text
    if predictor.kind == "column" and text == predictor.value:
        return in_formula(text)
    return text if is_one_call(text) else f"{{{text}}}"


def right_side(terms: Iterable[Iterable[Expression]], intercept: bool = True) -> str:
    spelled = [spelling(*term) for term in terms]
    return " + ".join(spelled if intercept and spelled else ["1" if intercept else "0", *spelled])


def parse_formula(text: str, columns: tuple[str, ...] = ()) -> Formula:
    """`columns` are those that `.` may stand for."""
    if not isinstance(text, str):
        raise LogitkitError(
            f"The formula must be text, such as {EXAMPLE}, not {kind_of(text)}. "
            "For arrays, use lk.logistic_arrays(X, y)."
        )
    if len(text) > LONGEST:
        raise LogitkitError(f"A formula may have {LONGEST:,} characters, not {len(text):,}.")
    return _parse(text, columns if "." in text else ())


@lru_cache(maxsize=256)
def _parse(text: str, columns: tuple[str, ...]) -> Formula:
    from formulaic.errors import FormulaicError

    try:
        return _read(text, columns)
    except LogitkitError:
        raise
    except (FormulaicError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = str(error).partition("\n")[0].removesuffix(".")
    except (LookupError, AttributeError, TypeError, StopIteration):
        reason = "its operators do not fit together"
    raise LogitkitError(
        f"Cannot read the formula {quote(text)}: {reason}. It should look like {EXAMPLE}, with "
        "`backticks` around a name that has spaces or symbols."
    )


def _read(text: str, columns: tuple[str, ...]) -> Formula:
    from formulaic import Formula as Terms
    from formulaic.parser import DefaultFormulaParser
    from formulaic.parser.algos import tokenize

    tokens = list(tokenize(text))
    if sum("+" in token.token for token in tokens if _kind(token) == "operator") > MOST_TERMS:
        # formulaic's time and memory grow as the square of this count.
        raise _too_large()
    # Checked first, since formulaic can run a token's code while it parses.
    parts = [_token(token) for token in tokens]
    operators = [token for token in tokens if _kind(token) == "operator"]
    tildes = [token for token in operators if "~" in token.token]
    if len(tildes) != 1:
        raise ValueError("it needs one ~, with the response on its left")
    if any("|" in token.token for token in operators):
        raise LogitkitError(
            f"Cannot use the | in {quote(text)}: there are no random effects. For dependent rows, "
            "name their column with cluster=, or fit a conditional model."
        )
    if any(set(token.token) & set("<>=") for token in operators):
        raise LogitkitError(
            f"Cannot read the formula {quote(text)}: a comparison goes inside I(), as in "
            "I(age > 60), and a name that has symbols inside `backticks`."
        )
    split = next(i for i, token in enumerate(tokens) if token is tildes[0])
    response = _response(tokens[:split], parts[:split])
    right = text[text.index("~", tildes[0].source_start) + 1 :]
    if not right.strip():
        raise ValueError("nothing follows the ~")

    others = [name for name in dict.fromkeys(columns) if name not in response.columns]
    context = {"__formulaic_variables_available__": others}
    _check_operators(DefaultFormulaParser().get_ast(right, context=context), len(others))
    factors = [term.factors for term in Terms(right, _context=context)]
    terms = tuple(tuple(map(_factor, term)) for term in factors if not _is_intercept(term))
    if len(terms) > MOST_TERMS or max(map(len, terms), default=0) > HIGHEST_ORDER:
        raise _too_large()

    used = {name for term in terms for part in term for name in part.columns}
    if both := [name for name in response.columns if name in used]:
        raise LogitkitError(
            f"{quote(both[0])} is on both sides of the formula. Remove it from one."
        )
    named = [name for part in parts[split:] if part for name in part.columns]
    removed = tuple(name for name in dict.fromkeys(named) if name not in used)
    if not any(token.token == "." for token in tokens):
        for name in (name for name in removed if named.count(name) == 1):
            raise LogitkitError(
                f"In a formula, - removes a term, and {quote(name)} is not in the model. For a "
                f"difference, write I(a - {in_formula(name)})."
            )
    return Formula(text.strip(), response, len(terms) < len(factors), terms, removed)


def _kind(token: Any) -> str:
    return token.kind.value if token.kind else ""


def _token(token: Any) -> Expression | None:
    if _kind(token) == "python":
        return parse_expression(token.token)
    return column(token.token) if _kind(token) == "name" else None


def _is_intercept(factors: Any) -> bool:
    return all(factor.eval_method.value == "literal" and factor.expr == "1" for factor in factors)


def _factor(factor: Any) -> Expression:
    if factor.eval_method.value == "literal":
        raise _not_a_variable(factor.expr)
    if factor.eval_method.value == "python":
        return parse_expression(factor.expr)
    return column(factor.expr)


def _response(tokens: list[Any], parts: list[Expression | None]) -> Expression:
    if len(parts) == 1 and parts[0] is not None and parts[0].columns:
        if any(node.kind == "learn" for node in parts[0].walk()):
            raise ValueError("the response cannot be centred, scaled or a spline")
        return parts[0]
    words = [token.token for token in tokens if _kind(token) != "context"]
    if len(words) == 3 and words[1] == "/":
        raise LogitkitError(
            f'For events out of trials, write "{in_formula(words[0])} ~ ..." with '
            f"trials={quote(words[2])}, not {''.join(words)}."
        )
    raise ValueError("the left of the ~ must be one column, or a condition such as I(score > 3)")


def _check_operators(root: Any, n_columns: int) -> None:
    """Refuse operators that would silently do nothing, or that expand beyond all use."""
    nodes = [root]
    for node in nodes:
        nodes.extend(getattr(node, "args", ()))
    sizes: dict[int, float] = {}
    for node in reversed(nodes):
        symbol = node.operator.symbol if hasattr(node, "operator") else None
        args = [sizes[id(arg)] for arg in getattr(node, "args", ())]
        if symbol in ("^", "**"):
            power = float(node.args[1].token)
            if args[0] == 1:
                raise _no_power(node.args[0], symbol + node.args[1].token, node.args[1].token)
            size = max(args[0], 2) ** min(power, 20)
        elif symbol in ("*", ":", "/", "in"):
            left, right = (getattr(arg, "token", None) for arg in node.args)
            for arg in node.args:
                if hasattr(arg, "kind") and _kind(arg) == "value" and arg.token != "1":
                    raise _not_a_variable(arg.token)
            if left is not None and left == right:
                raise _no_power(node.args[0], symbol + left, "2")
            size = args[0] * args[1] + (sum(args) if symbol != ":" else 0)
        elif symbol == ".":
            size = max(n_columns, 2)
        else:
            size = sum(args) or 1
        if size > MOST_PRODUCTS or (symbol == "+" and size > 4 * MOST_TERMS):
            raise _too_large()
        sizes[id(node)] = size


def _not_a_variable(text: str) -> ValueError:
    return ValueError(f"{text} is not a variable; arithmetic goes inside I(), as in I(2*x)")


def _no_power(base: Any, operation: str, power: str) -> LogitkitError:
    name = getattr(base, "token", "x")
    name = in_formula(name) if hasattr(base, "kind") and _kind(base) == "name" else name
    return LogitkitError(
        f"In a formula, {name}{operation} means just {name}. For a power, write I({name}**{power})."
    )


def _too_large() -> LogitkitError:
    return LogitkitError(
        f"The formula expands too far: a model may have {MOST_TERMS:,} terms, each of up to "
        f"{HIGHEST_ORDER} variables. List the interactions that you need."
    )
