name: airlock

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pytest-airlock
          key: airlock-${{ hashFiles('foundry.toml') }}
      - run: npm install
      # pytest-airlock is not on PyPI. Set this repository variable to the git URL of your copy.
      - run: pip install "git+$SOURCE"
        env:
          SOURCE: ${{ vars.AIRLOCK_GIT_URL }}
      - run: pytest airlock.yaml --airlock-markdown "$GITHUB_STEP_SUMMARY" --airlock-replays replays
        env:
          RPC_URL: ${{ secrets.RPC_URL }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: replays
          path: replays
