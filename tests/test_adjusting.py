"""Python and the command line say when a change adjusts weights, and can leave them alone."""

import json

import numpy as np

from nnplayground import api
from nnplayground.cli import main


def test_a_change_says_that_it_adjusted_weights_and_can_leave_them(caplog):
    before = api.load("draw").checkpoint.network.parameters
    plain = api.load("draw").change(activation="sine", adjust=False, batch_size=7)
    np.testing.assert_array_equal(plain.checkpoint.network.parameters, before)
    assert plain.checkpoint.settings.batch_size == 7 and not caplog.text
    narrow = api.load("draw").change(hidden=[128, 8], adjust=False).checkpoint.network.parameters
    np.testing.assert_array_equal(narrow[: 256 * 128], before[: 256 * 128])
    assert np.isin(narrow, before).all() and not caplog.text
    api.load("draw").change(activation="sine")
    assert f"{plain.scores()['test_accuracy']:.1%} without adjusting" in caplog.text


def test_resuming_can_leave_the_weights_alone(tmp_path, capsys, caplog):
    api.load("spiral").train(200).save(path := tmp_path / "a.nnp")
    command = ["train", str(path), "--resume", "--activation", "logistic", "--epochs", "1", "--json"]
    assert main([*command, "--no-adjust"]) == 0 and not caplog.text
    plain = json.loads(capsys.readouterr().out)["test_loss"]
    assert main(command) == 0 and "--no-adjust" in caplog.text
    assert json.loads(capsys.readouterr().out)["test_loss"] < plain
