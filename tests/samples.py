"""Runs the samples on a page of the manual, in order and in the current folder.

`python -m tests.samples PAGE...` runs them at full size. It then renews each `text` block that directly follows a
sample with that sample's output, and each picture in the `images` folder beside a tutorial or guide.
"""

import contextlib
import glob
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from zoogym.cli.main import main

BLOCK = re.compile(
    r"^(?:<!-- file: (?P<file>\S+) -->\n)?```(?P<language>\w+)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
SMALL = {
    r"games=[\d_]+": "games=12",
    r"--games \d+": "--games 12",
    r"learn\([\d_]+": "learn(1",
    r"rows=[\d_]+": "rows=500",
    r"n_trials=\d+": "n_trials=2",
    r"in range\([\d_]+\):  # (epochs|updates|stages|seeds)": "in range(2):",
    r'"steps": [\d_]+': '"steps": 512, "num_envs": 16, "options": {"max_rounds": 2}, "curve_games": 4',
    r'"minutes": \d+': '"steps": 512, "num_envs": 16, "options": {"max_rounds": 2}',
    r"n_timesteps: \d+": "n_timesteps: 1024",
    r"--eval-freq \d+ --eval-episodes \d+": "--eval-freq 1024 --eval-episodes 2",
    r"--(minutes|steps) \d+": "--steps 1",
    r"--precision [\d.]+": "--precision 0.3",
}


def shrunk(text):
    """With its large numbers of games and steps made small."""
    for large, small in SMALL.items():
        text = re.sub(large, small, text)
    return text


def has_samples(text):
    return any(block["language"] in ("python", "console") for block in BLOCK.finditer(text))


def own_pictures(page):
    """The names of the pictures that a tutorial's or a guide's samples make."""
    is_nested = page.parent.name in ("tutorials", "guides")
    return re.findall(r"!\[[^]]*\]\(images/(.+?)\)", page.read_text()) if is_nested else []


def words_of(line):
    """As a shell gives them, with a pattern replaced by the files that match it."""
    words = shlex.split(line, comments=True)
    return [found for word in words for found in sorted(glob.glob(word)) or [word]]


def run_command(line):
    """`sbatch` stands for the first task of its array."""
    program, *arguments = words_of(line)
    if program == "zoogym":
        assert main(arguments) == 0, line
        return
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "SLURM_ARRAY_TASK_ID": "0"}
    command = [{"python": sys.executable, "sbatch": "bash"}[program], *arguments]
    print(subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout)


def printed_by(function, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        function(*arguments)
    return printed.getvalue()


def run_block(block, namespace):
    """Gives what it prints."""
    if block["file"]:
        Path(block["file"]).write_text(block["code"])
    elif block["language"] == "python":
        return printed_by(exec, compile(block["code"], "sample", "exec"), namespace)
    elif block["language"] == "console":
        lines = re.findall(r"^\$ (.*)", block["code"].replace("\\\n", ""), re.MULTILINE)
        outputs = [printed_by(run_command, line) for line in lines]
        assert all(outputs), block["code"]
        return "".join(outputs)
    return ""


def run_samples(text):
    """Gives the page with its outputs renewed, and the samples' variables."""
    namespace = {"__name__": "sample"}

    def renewed(block):
        printed = run_block(block, namespace)
        if block["output"] is None:
            return block[0]
        assert printed, f"the page shows an output, but this prints nothing:\n{block['code']}"
        lines = "".join(line.rstrip() + "\n" for line in printed.strip("\n").splitlines())
        return text[block.start() : block.start("output")] + lines + "```\n"

    return BLOCK.sub(renewed, text), namespace


def renew(page):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        page.write_text(run_samples(page.read_text())[0])
        for name in own_pictures(page):
            shutil.copyfile(name, page.parent / "images" / name)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        renew(Path(argument).resolve())
