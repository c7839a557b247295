# For GitHub Actions: copy this to .github/workflows/ in the pipeline's repository, and set the two variables.
name: Extraction rules
on: pull_request
permissions:
  contents: read

jobs:
  regressions:
    # The notes stay where they are, so the runner is inside the hospital and the repository is private.
    runs-on: self-hosted
    env:
      # The path of the notes on the runner.
      NOTES: ${{ vars.NOTES }}
      # The git URL of your copy of PatternExaminer, with @ and a commit.
      EXAMINER: ${{ vars.EXAMINER }}
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: |
          python3 -m venv .venv
          .venv/bin/pip install -r requirements.txt "git+$EXAMINER#subdirectory=light"
      - name: Run the pipeline
        # Its output is patient data. The runner empties this folder after each job.
        run: .venv/bin/python pipeline.py "$NOTES" "$RUNNER_TEMP/output.csv"
      - name: Test it against the labels
        run: >
          .venv/bin/pattern-examiner test chest.suite.jsonl "$RUNNER_TEMP/output.csv" --notes "$NOTES"
          --junit junit.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: junit
          path: junit.xml
