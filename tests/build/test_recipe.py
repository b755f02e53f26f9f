import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.build.recipe import make_recipe
from sources.errors import CurateError
from sources.own import Own


def _questions(recipe):
    return sum(count * {"agnews": 3, "yelp": 2}.get(name, 1) for name, count in recipe.families.items())


def test_presets_have_the_published_sizes():
    assert (sum(make_recipe().families.values()), _questions(make_recipe())) == (12_576, 15_576)
    assert _questions(make_recipe(preset="8k")) == 8000
    assert _questions(make_recipe(preset="9.9k")) == 9896
    assert make_recipe("trec,policy", preset="8k") == make_recipe(preset="9.9k")


@pytest.mark.parametrize(
    ("families", "settings", "expected"),
    [
        ("trec,policy", {}, {"trec": 1000, "policy": 896}),
        ("AG_News, sst-5,DBpedia:7", {"rows": 5}, {"agnews": 5, "sst5": 5, "dbpedia14": 7}),
        ("legacy_policy,compositional,trec", {"without": "TREC"}, {"policy": 896, "rules": 1680}),
        ("trec:3,policy", {"total": 400}, {"trec": 300, "policy": 100}),
        ("trec:0.25,policy:0.75", {"total": 400}, {"trec": 100, "policy": 300}),
    ],
)
def test_flags_become_counts(families, settings, expected):
    assert make_recipe(families, **settings).families == expected


@given(st.lists(st.floats(0.01, 1000), min_size=3, max_size=3), st.integers(1, 10**6))
def test_weights_add_up_to_the_total(weights, total):
    named = dict(zip(["trec", "imdb", "yelp"], weights, strict=True))
    counts = make_recipe(named, total=total).families
    assert sum(counts.values()) == total
    assert all(abs(counts.get(name, 0) - total * weight / sum(weights)) <= 1 for name, weight in named.items())


@pytest.mark.parametrize(
    ("families", "settings", "cause"),
    [
        ("trek", {}, "Did you mean trec"),
        ("trec:many", {}, "needs a number"),
        ("trec:-1", {}, "needs a number"),
        ("trec:0.5", {}, "give a --total"),
        ("trec", {"without": "trec"}, "no rows"),
        ("trec", {"without": "polcy"}, "Did you mean policy"),
        ("", {"preset": "7k"}, "no preset"),
        ("", {"own": {"TREC": Own(path="x.csv")}}, "Rename it"),
    ],
)
def test_a_mistake_is_named(families, settings, cause):
    with pytest.raises(CurateError, match=cause):
        make_recipe(families, **settings)


def test_a_recipe_file_is_amended_by_flags_and_finds_paths_from_its_own_folder(tmp_path):
    text = 'seed = 3\r\n[families]\r\ntrec = 50\r\n[own.tickets]\r\npath = "données.csv"\r\nlabel = "team"\r\n'
    (tmp_path / "mix.toml").write_bytes(text.encode("utf-8-sig"))
    recipe = make_recipe("policy:8", file=tmp_path / "mix.toml")
    assert (recipe.families, recipe.seed) == ({"trec": 50, "policy": 8}, 3)
    assert recipe.own == {"tickets": Own(path=str(tmp_path / "données.csv"), label="team")}
    (tmp_path / "again.toml").write_text(recipe.to_toml(), "utf-8")
    assert make_recipe(file=tmp_path / "again.toml") == recipe


@pytest.mark.parametrize(
    ("text", "cause"),
    [("famlies = []", "unknown field `famlies`"), ("seed = ", "not a valid recipe"), ("# nothing", "is empty")],
)
def test_a_bad_recipe_file_is_named(tmp_path, text, cause):
    (tmp_path / "mix.toml").write_text(text)
    with pytest.raises(CurateError, match=f"mix.toml.*{cause}"):
        make_recipe(file=tmp_path / "mix.toml")
