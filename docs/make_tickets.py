"""Write the tutorial's three tables of tickets, from Banking77 (Casanueva et al. 2020, CC BY 4.0).

`tickets.csv` is as untidy as a real export, and one label in sixteen is wrong. `heldout.csv` is sound, and `new.csv`
has no labels. Set CURATE_DATA_DIR to a folder that `curate fetch --families banking77` filled.
"""

import os
from pathlib import Path
from random import Random

import polars as pl

TEAMS = {
    11: "delivery", 12: "delivery", 22: "security", 41: "security", 51: "refunds", 52: "refunds", 27: "transfers",
    35: "transfers", 47: "top-ups", 59: "top-ups", 68: "identity", 69: "identity", 55: "closure",
}  # fmt: skip
ROWS, CLOSURES, HELD_OUT, WRONG_EVERY = 960, 10, 200, 16
UNTIDY = ["?", "TBD", "N/A", ""]


def tickets(split: str) -> pl.DataFrame:
    rows = pl.read_parquet(Path(os.environ["CURATE_DATA_DIR"], "sources", "banking77", f"{split}.parquet"))
    teams = pl.col("label").replace_strict(TEAMS, default=None)
    rows = rows.select(body=pl.col("text").str.strip_chars(), team=teams).drop_nulls()
    return rows.sample(fraction=1, shuffle=True, seed=0)


def as_typed(team: str, number: int, random: Random) -> str:
    if number % WRONG_EVERY == 0:
        return random.choice(sorted(set(TEAMS.values()) - {team, "closure"}))
    if number % 100 == 1:
        return random.choice(UNTIDY)
    return team.title() if number % 25 == 2 else "refund" if team == "refunds" and number % 20 == 3 else team


def main() -> None:
    random, train, test = Random(0), tickets("train"), tickets("test")
    train = train.filter((pl.col("team") != "closure") | (pl.int_range(pl.len()).over("team") < CLOSURES))
    typed = [as_typed(team, number, random) for number, team in enumerate(train["team"][:ROWS])]
    ids = [f"T-{number:04}" for number in range(ROWS)]
    export = pl.DataFrame({"Ticket ID": ids, "Body": train["body"][:ROWS], "Team": typed}).write_csv(separator=";")
    Path("tickets.csv").write_text(f"Support export\n\n{export}", "utf-8-sig")
    test[:HELD_OUT].write_csv("heldout.csv")
    test[HELD_OUT:].select("body").write_csv("new.csv")


if __name__ == "__main__":
    main()
