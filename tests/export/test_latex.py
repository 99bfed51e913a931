import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from nnplayground.explain.maths import formulas
from nnplayground.explain.maths.arithmetic import cost_equation
from nnplayground.export.latex import latex_document, plain_text
from nnplayground.project.examples import EXAMPLES


def test_a_small_network_is_written_out_with_its_numbers():
    text = latex_document(EXAMPLES["and-gate"].open())
    assert r"\hat{\mathbf{y}} = \operatorname{logistic}(W^{(1)} \mathbf{x} + \mathbf{b}^{(1)})" in text
    assert r"W^{(1)} = \left(\begin{array}{rr} 20 & 20 \end{array}\right)" in text
    assert r"\begin{array}{r} -30 \end{array}" in text
    assert "3 parameters" in text


def test_a_large_matrix_is_given_by_its_shape(project_named):
    assert r"W^{(1)} \in \mathbb{R}^{128 \times 9}" in latex_document(project_named("local"))


def test_formulas_close_their_brackets_and_name_every_block(project):
    now = project.current
    for made in (formulas.layer_formulas(now), formulas.nested_formulas(now)):
        assert all(each.latex.count("(") == each.latex.count(")") for each in made)
        assert all(
            block.latex in "".join(each.latex for each in made) for block in formulas.blocks(now.network)
        )
    assert sum(block.count for block in formulas.blocks(now.network)) == now.network.architecture.size


def test_the_cost_adds_its_penalties(project_named):
    now = project_named("regression").current
    squares = sum(
        float((now.network.weights(each) ** 2).sum()) for each in now.network.architecture.connections
    )
    cost = cost_equation(now, 0.25)
    assert cost.arithmetic.startswith("0.25 + ½·0.1·")
    assert cost.result == f"{0.25 + 0.05 * squares:.4g}"
    assert str(cost_equation(project_named("convolution").current, 0.25)) == "C = 0.25"  # AdamW


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_russian_is_set_in_its_own_letters(project_named, tmp_path):
    if subprocess.run(["kpsewhich", "t2aenc.def"], capture_output=True).returncode:
        pytest.skip("LaTeX's Cyrillic fonts are not installed")
    text = latex_document(replace(project_named("no data"), title="Ёж я"))
    (tmp_path / "n.tex").write_text(r"\showoutput" + text, "utf-8")
    subprocess.run(["pdflatex", "-interaction=batchmode", "-draftmode", "n.tex"], cwd=tmp_path, check=True)
    log = (tmp_path / "n.log").read_text("latin-1")
    assert len(re.findall(r"^\.+\\T2A/", log, re.MULTILINE)) == 3


def test_names_cannot_become_commands():
    assert plain_text("a_b% \\input{x}\n$") == r"a\_b\% \textbackslash{}input\{x\} \$"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("name", ["classes", "regression", "extras", "convolution", "no data"])
def test_it_compiles_with_awkward_names(project_named, name, tmp_path):
    text = latex_document(project_named(name))
    assert "größe 猫" in text
    (tmp_path / "n.tex").write_text(text, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "n.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (done.returncode, re.findall(r"^!.*", done.stdout, re.MULTILINE)) == (0, [])
