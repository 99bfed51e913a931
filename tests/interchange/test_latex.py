import re
import shutil
import subprocess

import pytest

from nnplayground.engine.layers import dense, of_kind
from nnplayground.explain.maths import formulas
from nnplayground.explain.maths.arithmetic import cost_equation
from nnplayground.explain.maths.sheet import sheet_of, step_on_row
from nnplayground.interchange.latex import latex_document
from nnplayground.interchange.latex_text import CYRILLIC, MATHS, SIGNS, document, plain_text
from nnplayground.interchange.worked_sheet import sheet_latex
from nnplayground.project.examples import EXAMPLES
from tests.bare_layer import Bottleneck
from tests.interchange.test_letters import NETWORKS
from tests.projects import EVERY_KIND, make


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


def test_the_whole_formula_defines_a_layer_that_is_read_twice(bare_kind, monkeypatch):
    monkeypatch.setattr(Bottleneck, "formula", r"($up $source) \odot ($down $source)")
    now = make(None, dense(3), of_kind(bare_kind, 3, "tanh"), dense(2)).current
    whole, where = formulas.nested_formulas(now)
    assert r"V^{(2)} \mathbf{a}^{(1)}" in whole.latex
    assert where.latex.startswith(r"\mathbf{a}^{(1)} = \operatorname{tanh}(W^{(1)}")


def test_the_cost_adds_its_penalties(project_named):
    now = project_named("regression").current
    squares = sum(
        float((now.network.weights(each) ** 2).sum()) for each in now.network.architecture.connections
    )
    cost = cost_equation(now, 0.25)
    assert cost.arithmetic.startswith("0.25 + ½·0.1·")
    assert cost.result == f"{0.25 + 0.05 * squares:.4g}"
    assert str(cost_equation(project_named("convolution").current, 0.25)) == "C = 0.25"  # AdamW


def test_names_cannot_become_commands():
    assert plain_text("a_b% \\input{x}\n$") == r"a\_b\% \textbackslash{}input\{x\} \$"


@pytest.mark.parametrize("name", EVERY_KIND)
def test_none_of_our_own_signs_is_printed_as_a_code_point(name):
    assert set(re.findall(r"\[U\+(\w+)", latex_document(EVERY_KIND[name]()))) <= {"732B"}  # 猫, of a name


def body_of(text):
    return text.split(r"\begin{document}")[1].split(r"\end{document}")[0]


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_networks_and_sheets_typeset_with_any_names(engine, project_named, speak, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    names = ["λόγος", "Ёжик", "Їжаґ", "Größe", "Việt", "a--b<<c", "m⁴€"]
    speak("ru")
    sheet = sheet_of(" ".join(names), step_on_row(EXAMPLES["by-hand"].open().current), False)
    texts = [
        sheet_latex(sheet),
        *(latex_document(project_named(name)) for name in ("classes", "convolution")),
        *(latex_document(NETWORKS[name]()) for name in ("prose", "strides")),
    ]
    letters = [*map(chr, range(33, 0x180)), *MATHS, *SIGNS, *CYRILLIC, *"άΐșǎ⁽₊ⁿ℃", "и\u0301"]
    text = document("\n\n".join([*map(body_of, texts), plain_text(" ".join(letters))]))
    assert re.findall(r"\[U\+(\w+)", text) == ["732B", "1F600"] and "größe 猫" in text
    (tmp_path / "n.tex").write_text(text, "utf-8")
    command = [engine, "-interaction=batchmode", "-no-shell-escape", "n.tex"]
    status = subprocess.run(command, cwd=tmp_path, capture_output=True).returncode
    log = (tmp_path / "n.log").read_text("latin-1")
    assert (status, re.findall(r"^!.*|^Missing character.*", log, re.MULTILINE)) == (0, [])
    if shutil.which("pdftotext"):
        printed = subprocess.run(["pdftotext", tmp_path / "n.pdf", "-"], capture_output=True).stdout.decode()
        printed = "".join(printed.split())
        wanted = *names[:3], "a--b<<c", "∇", "😀", "Прямойпроход"
        assert [each for each in wanted if each not in printed] == []
