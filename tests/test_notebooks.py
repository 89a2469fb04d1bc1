"""The notebooks: that they run, and that their committed outputs bear out their prose."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs_of(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def figures_in(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs_of(notebook))


def test_there_are_five():
    assert [path.stem for path in NOTEBOOKS] == ["1_tour", "2_training", "3_okavango", "4_zoo", "5_benchmark"]


@each_notebook
def test_it_runs_at_a_small_size(path, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOOGYM_NOTEBOOK_SIZE", "0.02")
    notebook = nbformat.read(path, 4)
    committed = figures_in(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert figures_in(notebook) == committed > 2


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
