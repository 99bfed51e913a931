"""The table of edits in docs/reference/accuracy.md: python -m tests.benchmarks.edits"""

from dataclasses import replace

from nnplayground.base.jobs import finish
from nnplayground.editing import architecture_edits as change
from nnplayground.editing import edits
from nnplayground.engine.layers import dense
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run, measure


def trained(name):
    example = EXAMPLES[name]
    start = example.open().current
    return start if example.ships_trained else train(start, start.settings.epochs)


def train(now, epochs=1):
    return finish(Run(now, curves=False).until(now.progress.epoch + epochs))


def score(now):
    """Higher is better: accuracy in percent, or for regression the percentage of guessing's RMSE saved."""
    part = now.data.held_out_part
    result = finish(measure(now.network, now.data, now.settings.loss, [part]))[part]
    guessing = now.data.baseline(part) or 1  # on a single row, guessing is exact
    return 100 * (result.accuracy if now.data.schema.classes else 1 - result.rmse / guessing)


def changed(plan, index, **fields):
    return change.replace_layer(plan, index, replace(plan.layers[index], **fields))


def everywhere(plan, activation):
    for index in range(1, plan.output):
        plan = plan if not plan.layers[index].neurons else changed(plan, index, activation=activation)
    return plan


ROWS = [
    ("convolution", "first layer, stride 2", lambda plan: changed(plan, 1, stride=2)),
    ("draw", "128 → 64 neurons", lambda plan: change.resize_layer(plan, 1, 64)),
    ("draw", "remove the first hidden layer", lambda plan: change.remove_layer(plan, 1)),
    ("draw", "ReLU → tanh everywhere", lambda plan: everywhere(plan, "tanh")),
    ("spiral", "tanh → logistic", lambda plan: everywhere(plan, "logistic")),
    ("spiral", "a layer between the two", lambda plan: change.insert_layer(plan, 2, dense(16))),
]


def main():
    print(
        "| Test accuracy, % | Before | Without adjusting | At once | An epoch later | An epoch after Reset |"
    )
    for name, title, edit in ROWS:
        before = trained(name)
        after = edits.with_architecture(before, edit(before.network.architecture))
        moments = before, after.unadjusted, after, train(after), train(edits.reset(after))
        print(f"| `{name}`, {title} |", *(f"{score(each):.1f} |" for each in moments), flush=True)


if __name__ == "__main__":
    main()
