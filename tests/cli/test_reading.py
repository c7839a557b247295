from tests.processes import environment, run_cli


def test_inspect_shows_matches_counts_and_warnings_and_stores_nothing(tmp_path):
    table, listed = tmp_path / "m.csv", tmp_path / "bad.csv"
    table.write_text("Body;From;To;ok\n🙂 BP 120/80;6;12;yes\nBP;0;9;no\n", encoding="utf-8")
    flags = ["--columns", "text=body,start=from,end=to", "--offsets", "utf16", "--answers", "ok"]

    done = run_cli(
        "inspect", table, *flags, "--skip-bad-rows", listed, env=environment(home=tmp_path / "home")
    )

    assert "Matches: 1. Documents: 1. Format: csv." in done.stdout
    assert "Answers to import as labels: 1." in done.stdout
    assert "BP [120/80]" in done.stdout
    assert "Warning: Bad rows that were skipped: 1." in done.stderr
    assert "m.csv,row 3," in listed.read_text(encoding="utf-8-sig")
    assert not (tmp_path / "home").exists()
