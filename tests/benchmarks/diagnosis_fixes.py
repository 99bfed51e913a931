"""Spoils the examples in many ways, applies the fix of each first note, and lists those that come back.

Run with `python -m tests.benchmarks.diagnosis_fixes`.
"""

from nnplayground.explain.diagnosis import fixes
from nnplayground.project.examples import EXAMPLES
from tests.explain.test_diagnosis import notes, trained

NAMES = "xor", "three-neurons", "29-parameters", "spiral", "rain", "overfitting", "vanishing-gradients"
SETTINGS = (
    *({"weight_decay": decay} for decay in (0.03, 0.3, 3)),
    {"l1": 0.05},
    {"dropout": 0.9},
    *({"start": start} for start in ("zero", "equal", "tiny", "huge")),
    *({"learning_rate": rate} for rate in (1e-6, 1, 30)),
    {"optimizer": "sgd", "learning_rate": 30},
    {"optimizer": "momentum", "learning_rate": 3, "start": "huge"},
)
STEPS = 2000


def spoiled(now):
    for changes in SETTINGS:
        yield changes, fixes.then_reset(fixes.settings(**changes))(now)
    hidden = range(1, now.network.architecture.output)
    for name in ("step", "linear", "logistic", "relu"):
        yield name, fixes.then_reset(fixes.activation(name, hidden))(now)


def main():
    tried = returned = 0
    for name, how, now in ((each, *case) for each in NAMES for case in spoiled(EXAMPLES[each].recipe())):
        rows = len(now.data.rows["train"])
        epochs = min(STEPS * now.settings.batch_rows(rows) // rows, 600)
        now = trained(now, epochs)
        if found := notes(now):
            check, finding = next(iter(found.items()))
            fixed = finding.fix(now)
            tried += 1
            if check in notes(fixed) or check in notes(trained(fixed, epochs)):
                returned += 1
                print(f"{name}, {how}: {check} is back after “{finding.fix_label}”", flush=True)
    print(f"{tried - returned} of {tried} fixes cleared their note")


if __name__ == "__main__":
    main()
