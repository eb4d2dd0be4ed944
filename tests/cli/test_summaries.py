"""`check` and `clean` leave out the tables that would say nothing."""

from helpers import pairs, write

ROWS = pairs(40)


def test_of_many_test_sets_only_those_with_a_leak_are_listed(cli):
    tests = [write(f"{number}.tsv", ROWS[number * 3 : number * 3 + 3]) for number in range(6)]
    train = write("train.tsv", [ROWS[4], (f"{ROWS[9][0]}x", "unrelated"), *ROWS[20:]])
    table = cli("check", "--train", train, "--test", *tests).out.split("too short\n")[1].split("\n\n")[0]
    assert [" ".join(line.split()) for line in table.splitlines()] == [
        "1.tsv 3 1 0 0",
        "3.tsv 3 0 1 0",
        "and 4 more with no copy or similar row",
    ]
    assert "test set" not in cli("check", "--train", write("train.tsv", ROWS[20:]), "--test", *tests).out


def test_no_test_row_costs_the_most_if_each_costs_one(cli):
    run = cli("clean", "--train", write("train.tsv", ROWS), "--test", write("test.tsv", ROWS[:3]), "--out", "out.tsv")
    assert (run.out.startswith("Dropped 3 of 40"), "cost the most" in run.out) == (True, False)
