"""Code leaks under other names, and a task's prose leaks without its code."""

import json
import re

import pytest

from tests.leaks.texts import HOST, OTHER, found

NAMES = "tally", "depths", "limit", "count", "depth"
PROGRAMS = {
    "python": """def tally(depths, limit):
    count = 0  # So far.
    for depth in depths:
        if depth > limit and depth % 2 == 1:
            count += abs(depth // limit)
    return max(count, len(depths))
""",
    "javascript": """const tally = (depths, limit) => {
  let count = 0; // So far.
  for (const depth of depths) {
    if (depth > limit && depth % 2 === 1) count += depth / limit;
  }
  return Math.max(count, depths.length);
};""",
    "java": """static int tally(int[] depths, int limit) { int count = 0; /* So far. */
for (int depth : depths) { if (depth > limit) count += depth / limit; } return count; }""",
    "go": """func tally(depths []int, limit int) int {
\tcount := 0 // So far.
\tfor _, depth := range depths {
\t\tif depth > limit {
\t\t\tcount += depth / limit
\t\t}
\t}
\treturn min(count, len(depths))
}""",
    "rust": """fn tally(depths: &[u32], limit: u32) -> u32 {
    let count: u32 = depths.iter().filter(|&&depth| depth > limit).map(|depth| depth / limit).sum();
    count.max(limit)
}""",
    "ruby": """def tally(depths, limit)
  count = depths.select { |depth| depth > limit }.sum { |depth| depth / limit } # So far.
  [count, depths.size].max
end""",
    "sql": """SELECT depth.name, sum(depth.limit) AS count FROM depths AS depth JOIN tally ON tally.id = depth.id
WHERE depth.limit > (SELECT avg(limit) FROM depths) AND tally.year = 1998 GROUP BY depth.name""",
}


def renamed(code, names=("f", "xs", "k", "n", "x")):
    return re.sub(rf"\b({'|'.join(NAMES)})\b", lambda found: names[NAMES.index(found[0])], code)


@pytest.mark.parametrize("code", PROGRAMS.values(), ids=PROGRAMS)
def test_code_is_found_under_other_names(check, code):
    bare = re.sub(r"(#|//|/\*) So far\.( \*/)?", "", renamed(code))
    copies = [renamed(code), f"{HOST}\n```\n{bare}\n```\n{HOST}", " ".join(bare.split()), json.dumps(renamed(code))]
    others = [renamed(program) for program in PROGRAMS.values() if program != code]
    report = check(copies + others, [{"id": "tally", "question": OTHER, "solution": code}])
    assert found(report) == [(row, "tally") for row in range(1, len(copies) + 1)]
    assert report.leaks[0].detector == "code" or code.startswith("SELECT")


@pytest.mark.parametrize(
    "other",
    [
        renamed(PROGRAMS["python"]).replace(">", "<").replace("+=", "-=").replace("2 == 1", "7 == 3"),
        renamed(PROGRAMS["python"]).replace("x > k", "n > xs").replace("x // k", "k // n").replace("(n,", "(k,"),
    ],
    ids=["other operators", "other variables"],
)
def test_code_of_the_same_shape_that_does_something_else_is_no_leak(check, other):
    assert not check([other], [{"code": PROGRAMS["python"]}]).leaks


def test_a_few_lines_that_anyone_would_write_are_no_leak(check):
    code = "def tally(depths):\n    return sum(depths) / len(depths)\n"
    assert not check([renamed(code)], [{"question": OTHER, "code": code}]).leaks


TASK = "Count the soundings that lie deeper than the dredging limit, ignoring any that the buoy logged twice."
EXAMPLES = [f"tally([{n}.5, {n}1.25, 3{n}.75, {n}], {n}2) == {n}" for n in range(9)]
PROMPTS = {
    "doctests": 'import math\n\ndef tally(depths, limit):\n    """ {}\n    >>> {}\n    """\n'.format(
        TASK, "\n    >>> ".join(EXAMPLES)
    ),
    "bare examples": "def tally(depths, limit):\n    '''\n    {}\n\n    For example:\n    {}\n    '''\n".format(
        TASK, "\n    ".join(EXAMPLES)
    ),
    "block comment": "/**\n * {}\n * {}\n */\nconst tally = (depths, limit) => {{\n".format(
        TASK, "\n * ".join(EXAMPLES)
    ),
    "line comments": "// {}\n// >>> {}\nfunc Tally(depths []int, limit int) int {{\n".format(
        TASK, "\n// >>> ".join(EXAMPLES)
    ),
    "assertions": "{}\nassert {}".format(TASK, "\nassert ".join(EXAMPLES)),
    "fenced": "{}\n```python\n{}\n```".format(TASK, "\n".join(EXAMPLES)),
}


@pytest.mark.parametrize("prompt", PROMPTS.values(), ids=PROMPTS)
def test_a_tasks_prose_leaks_without_its_code(check, prompt):
    assert found(check([OTHER, f"Write a function. {TASK}"], [{"task_id": "T", "prompt": prompt}])) == [(2, "T")]


def test_a_famous_line_in_a_test_is_no_leak(check):
    line = "Full fathom five thy father lies; of his bones are coral made"
    item = {"prompt": TASK, "test": f"assert shout('{line}') == '{line.upper()}'"}
    assert [leak.row for leak in check([f"{HOST}{line}. {HOST}", item["test"]], [item]).leaks] == [2]


def test_prose_that_only_points_at_the_code_is_no_leak(check):
    asked = "What is the output of the following program?\n```\n{}\n```"
    rows = [asked.format(PROGRAMS["sql"]), asked.format(PROGRAMS["python"])]
    assert [leak.row for leak in check(rows, rows[1:]).leaks] == [2]
