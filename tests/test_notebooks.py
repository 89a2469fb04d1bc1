"""The notebooks: that they run, that their stored outputs bear out their prose, and that those are up to date."""

import base64
import copy
import io
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
NUMBER = r"-?\d[\d,]*\.?\d*"
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs_of(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def figures_in(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs_of(notebook))


def text_of(cell):
    """A stream may come in any number of pieces. A first run says on stderr that it compiles."""
    outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return "".join(output.get("text") or output.data["text/plain"] + "\n" for output in outputs)


def pictures_of(cell):
    found = []
    for data in (output.get("data", {}) for output in cell.outputs):
        found += [data["image/png"]] if "image/png" in data else []
        found += re.findall(r'<img src="data:image/\w+;base64,([^"]+)', data.get("text/html", ""))
    return [np.array(Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB"), int) for picture in found]


def lines_by_words(cell):
    """Each line's words and numbers. Rows whose figures are close may change places, so they are sorted."""
    lines = text_of(cell).splitlines()
    words = [re.sub(NUMBER, " ", line).split() for line in lines]
    numbers = [[float(number.replace(",", "")) for number in re.findall(NUMBER, line)] for line in lines]
    return sorted(zip(words, numbers, strict=True), key=lambda line: line[0])


def looks_the_same(stored, fresh):
    return stored.shape == fresh.shape and (abs(stored - fresh).max(axis=2) > 64).mean() < 2e-4


def agrees(stored, fresh):
    """Training and fitted ratings differ a little between processors, and times do. Their cells have a tag."""
    tags = stored.metadata.get("tags", ())
    pictures = pictures_of(stored), pictures_of(fresh)
    if len(pictures[0]) != len(pictures[1]):
        return False
    if "approximate" not in tags and "timed" not in tags:
        return text_of(stored) == text_of(fresh) and all(map(looks_the_same, *pictures))
    lines = lines_by_words(stored), lines_by_words(fresh)
    if [(words, len(numbers)) for words, numbers in lines[0]] != [(words, len(numbers)) for words, numbers in lines[1]]:
        return False
    pairs = zip(*lines, strict=True)
    return "timed" in tags or all(np.allclose(old, new, rtol=0.15, atol=0.05) for (_, old), (_, new) in pairs)


def outdated_cells(stored, fresh):
    pairs = zip(code_cells(stored), code_cells(fresh), strict=True)
    return [old.execution_count for old, new in pairs if not agrees(old, new)]


def run(path, folder):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=1200, resources={"metadata": {"path": folder}}).execute()
    return notebook


def test_there_are_five():
    assert [path.stem for path in NOTEBOOKS] == ["1_tour", "2_training", "3_okavango", "4_zoo", "5_benchmark"]


@each_notebook
def test_it_runs_at_a_small_size(path, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOOGYM_NOTEBOOK_SIZE", "0.02")
    assert figures_in(run(path, tmp_path)) == figures_in(nbformat.read(path, 4)) > 1


@pytest.mark.slow
@each_notebook
def test_a_fresh_run_agrees_with_the_stored_outputs(path, tmp_path, monkeypatch):
    """If this fails, run the notebook again with `jupyter execute --inplace`, and read its prose against the result."""
    monkeypatch.delenv("ZOOGYM_NOTEBOOK_SIZE", raising=False)
    assert outdated_cells(nbformat.read(path, 4), run(path, tmp_path)) == []


def test_an_outdated_number_picture_or_row_is_noticed():
    def after_change(index, source, change):
        stored = nbformat.read(NOTEBOOKS[index], 4)
        changed = copy.deepcopy(stored)
        cell = next(cell for cell in code_cells(changed) if source in cell.source)
        change(cell.outputs[-1].data)
        return outdated_cells(stored, changed) == [cell.execution_count]

    def rewriting(old, new):
        return lambda data: data.update({"text/plain": re.sub(old, new, data["text/plain"], count=1)})

    def swapping_two_rows(data):
        pixels = np.array(Image.open(io.BytesIO(base64.b64decode(data["image/png"]))))
        pixels[30:190] = np.roll(pixels[30:190], 40, axis=0)
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        data["image/png"] = base64.b64encode(file.getvalue()).decode()

    assert after_change(0, "move_chances(game", swapping_two_rows)
    assert after_change(3, "flying", rewriting(r"won \d", "won 9"))
    assert after_change(4, "scoreboard(", rewriting(r".*champion-2.*\n", ""))
    assert after_change(4, "scoreboard(", rewriting(r"0\.6\d", "0.9"))
    assert not after_change(4, "scoreboard(", rewriting(r"(0\.6\d)\d", r"\g<1>0"))


@each_notebook
def test_every_claim_in_bold_holds_in_the_committed_outputs(path):
    notebook = nbformat.read(path, 4)
    prose = " ".join(" ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown").split())
    verdicts = "".join(output.text for output in code_cells(notebook)[-1].outputs).splitlines()
    assert verdicts == [f"holds: {claim}" for claim in re.findall(r"\*\*(.+?)\*\*", prose)] != []


@each_notebook
def test_the_committed_outputs_are_of_one_clean_run(path):
    notebook = nbformat.read(path, 4)
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    # Warnings name files of the machine that ran it.
    assert not [
        output for output in outputs_of(notebook) if output.output_type == "error" or output.get("name") == "stderr"
    ]
