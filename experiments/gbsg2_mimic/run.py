"""Compare treatment rules on a mimic of the GBSG2 trial (Schumacher et al. 1994), as lifelines ships it.

The mimic's one hazard ratio is made to depend on the progesterone receptor, so that there is a rule to find.
Everything is written under runs/gbsg2_mimic.
"""

import sys
from pathlib import Path

from lifelines.datasets import load_gbsg2

import simstudy
from simstudy.cli.main import main

FOLDER = Path("runs/gbsg2_mimic")
COLUMNS = "--time time --event cens --treatment horTh --covariates age,tsize,tgrade,pnodes,progrec"
TAILORING = "treated * 0.8 * (progrec < 20)"
FIVE_YEARS = 1825


def compare_rules(replicates=200, **overrides):
    scenario_file = FOLDER / "scenario.yaml"
    if not scenario_file.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        load_gbsg2().to_csv(FOLDER / "gbsg2.csv", index=False)
        main(["mimic", str(FOLDER / "gbsg2.csv"), *COLUMNS.split(), "--output", str(FOLDER)])
    fitted = simstudy.load_scenario(scenario_file).config["survival"]["log_hazard_ratio"]
    scenario = {
        "defaults": [str(scenario_file)],
        "survival": {"log_hazard_ratio": f"{fitted} + {TAILORING}"},
        "horizon": FIVE_YEARS,
        "scale": "identity",
    }
    study = {"name": "rules", "scenarios": {"gbsg2": scenario}, "methods": ["Cox", "Q", "DRO", "Auto"], "n": 686}
    return simstudy.run(study, replicates=replicates, out=str(FOLDER), **overrides)


if __name__ == "__main__":
    summary = compare_rules(*map(int, sys.argv[1:])).summary()
    print(summary.query("measure == 'regret'")[["method", "mean", "mcse"]].to_string(index=False))
