import csv
import errno
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nnplayground import api
from nnplayground.cli import main
from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.project.run import Run
from nnplayground.system.signals import STOP_SIGNALS

PUBLIC = Path(__file__).parents[2] / "shared" / "data"
FACTS = {"parameters", "links", "inputs", "outputs", "task", "rows", "train_rows"}
COMMAND = [sys.executable, "-m", "nnplayground"]


@pytest.fixture(autouse=True)
def flats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{40 + n},{'ab'[n % 2]},{'sold' if n > 19 else 'free'},{3.7 * n + 0.5:.1f}" for n in range(40)]
    Path("flats.csv").write_text("\n".join(["area,side,state,price", *lines[::2], *lines[::-2]]))


@pytest.fixture
def run(capsys):
    def run(line, *more, status=0):
        assert main([*line.split(), *map(str, more)]) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return run


def test_examples_and_info(run):
    assert {"draw", "zip-code", "xor"} <= {each["name"] for each in run("examples --json")}
    assert "29-parameters" in run("examples")
    info = run("info 29-parameters --json")
    assert {key: info[key] for key in FACTS} == {
        "parameters": 29,
        "links": 29,
        "inputs": 2,
        "outputs": 2,
        "task": "binary",
        "rows": 300,
        "train_rows": 240,
    }
    assert "3,214" in run("info zip-code")


@pytest.mark.parametrize(("data", "figure"), [("clusters", "accuracy"), ("plane", "rmse")])
def test_train_reports_the_public_names(run, data, figure):
    facts = run(f"train --data {data} --hidden none --epochs 2 --folds 3 --json")
    assert set(facts) >= FACTS | {"train_seconds", f"train_{figure}", f"test_{figure}", f"cv_{figure}"}
    assert (facts["epochs"], facts["parameters"]) == (2, 3 * facts["outputs"])


@pytest.mark.parametrize(
    "option",
    [f"--activation {name}" for name in ("Sigmoid", *HIDDEN_ACTIVATIONS) if name != "step"]
    + [f"--optimizer {name}" for name in OPTIMIZERS]
    + ["--loss squared-error", "--batch-size 1", "--batch-size 999999", "--activation step --hidden none"],
)
def test_each_choice_learns(run, option):
    assert run(f"train --data blobs --epochs 15 {option} --json")["test_accuracy"] > 0.9


def test_train_starts_afresh_and_resume_equals_never_stopping(run):
    run("train spiral --epochs 5 --seed 3 -o straight.nnp")
    run("train spiral --epochs 2 --seed 3 -o half.nnp")
    assert run("train half.nnp --resume --epochs 3 -o resumed.nnp --json")["epochs"] == 5
    run("train resumed.nnp --epochs 5 -o again.nnp")
    run("train resumed.nnp --epochs 5 --seed 4 -o other.nnp")
    straight, resumed, again, other = (
        api.load(f"{name}.nnp").checkpoint.network.parameters.tolist()
        for name in ("straight", "resumed", "again", "other")
    )
    assert straight == resumed == again != other


def test_a_file_trains_with_plain_defaults_and_prints_its_guesses(capsys):
    assert main(["train", "--data", "flats.csv", "--target", "3", "-o", "flats.nnp"]) == 0
    out, err = capsys.readouterr()
    assert "state" in err and "test accuracy" in out
    settings = api.load("flats.nnp").checkpoint.settings
    assert (settings.jitter, settings.dropout, settings.weight_decay) == (0, 0, 0)


def test_a_loss_in_scaled_units_is_called_so(run):
    line = "train --data flats.csv --target price --epochs 1"
    assert "test scaled loss" in run(line) and "test_loss" in run(f"{line} --json")


def test_patience_stops_early_and_zero_turns_it_off(run):
    assert run("train overfitting --patience 5 --json")["epochs"] < 100
    facts = run("train --data flats.csv --patience 0 --epochs 50 --test flats.csv --json")
    assert (facts["epochs"], facts["train_rows"], facts["test_rows"]) == (50, 40, 40)


@pytest.mark.parametrize(
    "text", ["price,area,side\n1,41,a\n140,78,b", "41,a,free,1\n78,b,sold,140", "41,a,1\n78,b,140"]
)
def test_predict_takes_columns_by_name_or_position(run, text):
    run("train --data flats.csv --target state -o flats.nnp")
    Path("new.csv").write_text(text)
    first, second = csv.DictReader(io.StringIO(run("predict flats.nnp new.csv")))
    assert (first["prediction"], second["prediction"]) == ("free", "sold")
    assert float(first["free"]) + float(first["sold"]) == pytest.approx(1)
    Path("new.csv").write_text("area,side\n1,a\n")
    assert "price" in run("predict flats.nnp new.csv", status=1)


def test_one_picture_as_data_is_answered_with_the_way_to_give_many(run, tmp_path):
    (tmp_path / "three.PNG").write_bytes(b"\x89PNG")
    assert "subfolder of pictures" in run("train --data three.PNG", status=1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info nothing", "no file or example"),
        ("info flats.csv", "not an nnplayground project"),
        ("info .", "Cannot open"),
        ("info " + "x" * 300, "cannot be the name"),
        ("predict xor nothing.csv", "nothing.csv"),
        ("export xor out.h5", ".onnx"),
        ("export xor out.png --torch", ".py"),
        ("export xor missing/out.py", "does not exist"),
        ("train --data nothing", "no file or data set"),
        ("train --data flats.csv --target colour", "colour"),
        ("train --data moons --target y", "built in"),
        ("train xor -o flats.csv", "left as it is"),
        ("train xor -o missing/xor.nnp", "does not exist"),
        ("train xor --folds 2", "truth table"),
        ("train spiral --folds 1", "between 2 and"),
        ("train xor --activation swish", "Choose from"),
        ("train xor --optimizer lbfgs", "Choose from"),
        ("train xor --hidden 0", "at least one neuron"),
        ("train xor --learning-rate nan", "learning rate"),
        ("train xor --epochs -1", "epochs"),
        ("train xor --patience 5", "none to spare"),
        ("train xor --jitter 1", "pictures"),
        ("train xor --activation softmax", "output layer"),
        ("train xor --activation step", "slope 0"),
        ("train --data flats.csv --target price --loss cross-entropy", "Use squared-error"),
        ("train rain --hidden none --activation step", "only 0 or 1"),
        ("train rain --optimizer sgd --learning-rate 10", "Training diverged"),
        ("train perceptron --learning-rate 0.3 --weight-decay 10 -o never.nnp", "the weight decay 10 is too"),
        # These are refused before the data is even looked for.
        ("train --data nothing --hidden 5000,5000", "20,000,000"),
        ("train draw --data nothing --hidden 99999999999999999999", "limit"),
        ("train --data nothing --hidden " + ",".join(["1000000"] * 33), "32 hidden layers"),
    ],
)
def test_a_failure_is_one_plain_message(run, line, cause):
    (message,) = run(line, status=1).splitlines()
    assert cause in message and "Unexpected" not in message
    assert [path.name for path in Path().iterdir()] == ["flats.csv"]


@pytest.mark.parametrize(
    "line",
    ["train", "train --resume --data xor", "train xor --target 1", "train xor --hidden a", "info", "--what"],
)
def test_wrong_usage_exits_with_2(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert "usage:" in capsys.readouterr().err


def test_runs_lists_each_seed_and_saves_the_first(run):
    facts = run("train spiral --epochs 3 --seed 4 --runs 3 -o first.nnp --json")
    assert [(each["seed"], each["epochs"]) for each in facts["runs"]] == [(4, 3), (5, 3), (6, 3)]
    last = run("train spiral --epochs 3 --seed 6 --json")
    assert facts["runs"][2]["test_loss"] == pytest.approx(last["test_loss"], rel=1e-4)
    assert facts["test_loss"] == facts["runs"][0]["test_loss"] == api.load("first.nnp").scores()["test_loss"]
    assert "test accuracy, mean" in run("train spiral --epochs 1 --runs 2")
    assert "number of runs" in run("train spiral --runs 0", status=1)


@pytest.fixture
def signalled(monkeypatch):
    """Sends a real signal to this process once training is some way in."""

    def arm(name):
        def advance(self, real=Run.advance):
            real(self)
            if self.trainer.epoch >= 3 and not sent:
                sent.append(signal.raise_signal(getattr(signal, name)))

        sent = []
        monkeypatch.setattr(Run, "advance", advance)

    return arm


@pytest.mark.parametrize("name", [name for name in STOP_SIGNALS if hasattr(signal, name)])
def test_an_interrupted_run_is_saved_and_resumes_to_the_same_weights(run, signalled, name):
    run("train spiral --epochs 8 -o straight.nnp")
    signalled(name)
    command = run("train spiral --epochs 8 -o cut.nnp", status=1).split("To go on: nnplayground")[1]
    assert api.load("cut.nnp").info()["epochs"] == 3
    run(command)
    straight, resumed = (api.load(f"{each}.nnp").checkpoint.network for each in ("straight", "cut"))
    assert straight.parameters.tolist() == resumed.parameters.tolist()


def test_an_interrupted_run_replaces_only_the_file_it_went_on_from(run, signalled):
    run("train spiral --epochs 1 -o mine.nnp")
    signalled("SIGINT")
    assert "mine-interrupted-1.nnp" in run("train mine.nnp --epochs 9 -o mine.nnp", status=1)
    assert [api.load(name).info()["epochs"] for name in ("mine.nnp", "mine-interrupted-1.nnp")] == [1, 3]
    signalled("SIGINT")
    run("train mine.nnp --resume --epochs 9 -o mine.nnp", status=1)
    assert api.load("mine.nnp").info()["epochs"] == 3


def test_an_output_that_cannot_be_written_is_found_before_training(run, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.delattr(api.Model, "train")
    assert "Cannot write" in run("train xor -o", "x" * 300 + ".nnp", status=1)
    Path("flats.nnp").write_bytes(Path("flats.csv").read_bytes())
    for inputs in "--data flats.nnp", "--data flats.csv --test flats.nnp":
        assert "input files" in run(f"train {inputs} -o flats.nnp", status=1)
    assert Path("flats.nnp").read_bytes() == Path("flats.csv").read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in run("train xor -o xor.nnp", status=1)


def test_predictions_are_not_appended_to_their_own_data(run, monkeypatch):
    run("train --data flats.csv --epochs 1 -o flats.nnp")
    before = Path("flats.csv").read_bytes()
    with Path("flats.csv").open("a") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        assert "redirected" in run("predict flats.nnp flats.csv", status=1)
    assert Path("flats.csv").read_bytes() == before


def test_a_wild_rate_that_does_not_diverge_leaves_only_finite_numbers(run):
    facts = run("train spiral --learning-rate 10 --epochs 20 -o wild.nnp --json")
    assert np.isfinite([value for value in facts.values() if isinstance(value, float)]).all()
    assert run("info wild.nnp --json")["epochs"] == 20


def test_the_commands_do_not_import_qt():
    lines = [
        "examples",
        "train --data flats.csv --epochs 1 -o m.nnp",
        "info m.nnp",
        "predict m.nnp flats.csv",
    ]
    code = (
        "import sys; from nnplayground.cli import main;"
        f"assert not any(main(line.split()) for line in {[*lines, 'export m.nnp m.py']});"
        "assert 'PySide6' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_a_full_disk_behind_standard_output_is_a_plain_message(capsys, monkeypatch):
    class Full(io.StringIO):
        def flush(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        assert main(["examples"]) == 1
    assert capsys.readouterr().err == "Cannot use the output: No space left on device.\n"


def test_a_reader_that_stops_early_is_no_error():
    Path("many.csv").write_text("0,1\n1,1\n" * 20_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "predict", "and-gate", "many.csv"], **pipes) as process:
        assert process.stdout.readline().startswith(b"prediction,0,1")
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public data is absent")
@pytest.mark.parametrize(
    "path", sorted([*PUBLIC.glob("tables/*"), *PUBLIC.glob("points/*")]), ids=lambda p: p.name
)
def test_every_public_table_trains_and_predicts(run, path):
    epochs = 40 if path.parent.name == "points" else 15  # rings take a while to find
    facts = run(f"train --epochs {epochs} -o model.nnp --json --data", path)
    if facts["task"] == "regression":
        assert facts["test_rmse"] < facts["baseline_rmse"]
    else:
        assert facts["test_accuracy"] > facts["baseline_accuracy"]
    assert len(run("predict model.nnp", path).splitlines()) == facts["rows"] + 1


def test_a_gate_has_no_test_score_but_keeps_the_key(run):
    facts = run("train xor --json")
    assert (facts["train_accuracy"], facts["test_accuracy"]) == (1, None)
