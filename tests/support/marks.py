"""Sources that say what must be found in them."""

import re


def marked(source):
    """Each line that ends in `//! RULE`, as its number and the rule."""
    lines = enumerate(source.split("\n"), 1)
    return {
        (number, found[1]) for number, line in lines if (found := re.search(r"//! (\S+)", line))
    }


def assert_marked(source, findings):
    """The marked lines, and no others, have an error or a warning."""
    serious = [one for one in findings if one["severity"] != "hint"]
    assert {(one["line"], one["rule"]) for one in serious} == marked(source), serious
