"""Every public name and parameter of a release is still there, and in its place.

To list those of a further release, run this file with it installed.
"""

import inspect
from pathlib import Path

import idlegrid

RELEASED = Path(__file__).parents[2] / "tests" / "released"
MADE_BY_USERS = ("ScheduleEnv", "SelectEnv", "Samples")


def parameters(name, function):
    listed = [own for own in inspect.signature(function).parameters.values() if own.name != "self"]
    for position, own in enumerate(listed):
        place = "" if own.kind == own.KEYWORD_ONLY else f"{position}: "
        yield f"{name}({place}{own.name})"


def names():
    for name in idlegrid.__all__:
        yield name
        own = getattr(idlegrid, name)
        if inspect.isfunction(own) or name in MADE_BY_USERS:
            yield from parameters(name, own)
        for base in own.__mro__ if inspect.isclass(own) else ():
            members = [*vars(base), *inspect.get_annotations(base)]
            for member in members if base.__module__.startswith("idlegrid") else ():
                if not member.startswith("_"):
                    yield f"{name}.{member}"
                    if callable(method := getattr(own, member, None)):
                        yield from parameters(f"{name}.{member}", method)


def test_no_name_is_gone():
    released = (RELEASED / "0.2.0-python.txt").read_text().splitlines()
    assert set(released) - set(names()) == set()


if __name__ == "__main__":
    print("\n".join(sorted(set(names()))))
