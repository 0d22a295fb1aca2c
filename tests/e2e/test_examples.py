"""The examples against plain references. The programs are in $SEQSHOAL_EXAMPLES, or else in the build's examples."""

import math
import os
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import AMINO_ACIDS, PROGRAM, ROOT, Program, Sequences, write_fasta

EXAMPLES = Path(os.environ.get("SEQSHOAL_EXAMPLES", PROGRAM.parent / "examples")).resolve()
BUNDLED_MODEL = ROOT / "examples" / "hmm_forward" / "model.txt"
SMALL_MODEL = "letters A C\nstart 1 0\ntransition .5 .5\ntransition 0 1\nemission 1 0\nemission 0 1\n"

on_both_back_ends = pytest.mark.parametrize("backend", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])


def records(name, folder, sequences, *arguments, **options):
    write_fasta(folder / "in.fasta", sequences)
    Program(EXAMPLES / name, folder)("-d", "in.fasta", "-o", "out.h5", *arguments, **options)
    with h5py.File(folder / "out.h5") as file:
        table = {name: column[:].tolist() for name, column in file["records"].items()}
    assert table["id"] == [f"s{number}".encode() for number in range(len(sequences))]
    return table


def varied_sequences():
    source, few_letters = Sequences(1, AMINO_ACIDS + "XU"), Sequences(2, "KQE")
    sequences = [source.unrelated(1, 150) for _ in range(140)] + [few_letters.unrelated(1, 300) for _ in range(10)]
    return [*sequences, "W", "L" * 400, source.unrelated(3000, 3000)]


def entropy(window):
    return sum(count / len(window) * math.log2(len(window) / count) for count in Counter(window).values())


@on_both_back_ends
@pytest.mark.parametrize(("width", "ranks"), [(12, None), (12, 4), (1, None), (255, None)])
def test_min_entropy(tmp_path, backend, width, ranks):
    sequences = varied_sequences()
    table = records("min_entropy", tmp_path, sequences, "--backend", backend, "--window", width, ranks=ranks)
    for residues, start, bits in zip(sequences, table["start"], table["entropy"], strict=True):
        windows = [entropy(residues[first : first + width]) for first in range(max(1, len(residues) - width + 1))]
        least = min(windows)
        assert bits == pytest.approx(least, abs=2e-6)
        assert start == next(first for first, value in enumerate(windows, 1) if value < least + 1e-9)


@pytest.mark.parametrize("width", ["0", "256", "12x", "4294967308"])
def test_min_entropy_refuses_a_bad_width(tmp_path, width):
    done = Program(EXAMPLES / "min_entropy", tmp_path)("-d", "x", "-o", "x.h5", "--window", width, status=2)
    assert "--window takes" in done.stderr


def log_likelihood(model, residues):
    rows = [line.split() for line in model.splitlines() if line]
    letters = "".join(next(row[1:] for row in rows if row[0] == "letters"))
    with np.errstate(divide="ignore"):
        start, transitions, emissions = (
            np.log(np.array([row[1:] for row in rows if row[0] == keyword], float))
            for keyword in ("start", "transition", "emission")
        )
    entering = start[0]
    for letter in residues:
        here = entering + (emissions[:, letters.index(letter)] if letter in letters else 0)
        entering = np.logaddexp.reduce(here[:, None] + transitions)
    return np.logaddexp.reduce(here)


def random_model(states):
    source = np.random.default_rng(states)
    sizes = [("start", states)] + [("transition", states)] * states + [("emission", 20)] * states
    lines = [f"{keyword} {' '.join(map(str, source.dirichlet([0.3] * size)))}" for keyword, size in sizes]
    return "\n".join([f"letters {AMINO_ACIDS}", *lines])


@on_both_back_ends
@pytest.mark.parametrize(("states", "ranks"), [("bundled", None), ("bundled", 4), (1, None), (3, None), (16, None)])
def test_hmm_forward(tmp_path, backend, states, ranks):
    model = BUNDLED_MODEL.read_text() if states == "bundled" else random_model(states)
    (tmp_path / "model").write_text(model)
    sequences = varied_sequences()
    table = records("hmm_forward", tmp_path, sequences, "--backend", backend, "--model", "model", ranks=ranks)
    assert table["log_likelihood"] == pytest.approx([log_likelihood(model, one) for one in sequences], rel=1e-11)


@on_both_back_ends
def test_hmm_forward_with_zeros_in_a_file_from_windows(tmp_path, backend):
    (tmp_path / "model").write_text(SMALL_MODEL.lower(), encoding="utf-8-sig", newline="\r\n")
    table = records("hmm_forward", tmp_path, ["AAC", "ACA", "A" * 5001], "--backend", backend, "--model", "model")
    assert table["log_likelihood"] == pytest.approx([math.log(0.25), -math.inf, 5000 * math.log(0.5)])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A C", "A a", "line 1: the letter A comes twice"),
        ("A C", "A,C", "line 1: letters are from A to Z"),
        ("start", "begin", "line 2: expected `start`"),
        ("start 1 0", "start 1" + " 0" * 16, "line 2: a model has at most 16 states"),
        (".5 .5", "0,5 0,5", "line 3: '0,5' is not a probability"),
        (".5 .5", "nan .5", "line 3: 'nan' is not a probability"),
        (".5 .5", ".5 .4", "line 3: the probabilities add up to 0.9"),
        ("emission 1 0", "emission 1", "line 5: expected one number per letter, 2, but found 1"),
        ("emission 0 1", "", "for each of its 2 states"),
        (SMALL_MODEL, "", "has no `start` line"),
    ],
)
def test_hmm_forward_refuses_a_bad_model(tmp_path, old, new, message):
    (tmp_path / "model").write_text(SMALL_MODEL.replace(old, new))
    arguments = ["-d", "x", "-o", "x.h5", "--backend", "cpu", "--model", "model"]
    assert message in Program(EXAMPLES / "hmm_forward", tmp_path)(*arguments, status=2).stderr
