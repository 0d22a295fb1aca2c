#!/usr/bin/env python3
"""Times the profile searches against HMMER's, and counts the hits that the filters lose. See README.md."""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Command, records_of, timed

SIGNIFICANT = 1e-3
QUIET = ("-o", os.devnull)
# As --max for hits that are significant, and ten times as fast: it looks for no domains where Forward gives P > 0.001.
UNFILTERED = ("--F1", "1", "--F2", "1", "--F3", "1e-3", "--nobias")
Hits = dict[tuple[str, str], float]  # the E-value by query and subject


def hits_in(*tables: Path) -> Hits:
    rows = (line.split() for table in tables for line in table.read_text().splitlines() if not line.startswith("#"))
    return {(row[2], row[0]): float(row[4]) for row in rows}


def write_families(data: Path, work: Path, count: int) -> tuple[Path, Path]:
    """The first queries of up to 500 residues, and HMMER's profiles of their relatives in uniprot20k."""
    queries, profiles = data / f"families{count}.fasta", data / f"families{count}.hmm"
    if not profiles.exists():
        short = [record for record in records_of(data / "queries500.fasta") if len(record.partition(b"\n")[2]) <= 501]
        queries.write_bytes(b"".join(short[:count]))
        timed(["jackhmmer", "-N", "2", *QUIET, "-A", work / "hits.sto", queries, data / "uniprot20k.fasta"])
        timed(["hmmbuild", "--amino", work / "built.hmm", work / "hits.sto"])
        profiles.write_bytes((work / "built.hmm").read_bytes())
    return queries, profiles


def on_one_thread(program: Path, data: Path, work: Path, repeats: int) -> None:
    queries, profiles = write_families(data, work, 40)
    print("| Command | Program | Lost hits | Seconds |\n|---|---|---|---|")
    for name, path in ("hmmsearch", profiles), ("phmmer", queries):
        table = work / "hits.txt"
        words: Command = [*QUIET, "--tblout", table, path, data / "uniprot20k.fasta"]
        timed([name, *UNFILTERED, *words])
        wanted = {pair for pair, evalue in hits_in(table).items() if evalue <= SIGNIFICANT}
        commands: dict[str, Command] = {"HMMER": [name], "seqshoal": [program, name, "--backend", "cpu"]}
        for who, command in commands.items():
            seconds = statistics.median(timed([*command, "--cpu", "0", *words]) for _ in range(repeats))
            lost = len(wanted - hits_in(table).keys())
            print(f"| {name} | {who} | {lost} of {len(wanted)} | {seconds:.1f} |", flush=True)


def hmmer_in_processes(command: Command, queries: Path, database: Path, work: Path) -> tuple[float, Hits]:
    """A process on each CPU, with an equal part of the database. Threads would wait for the one that reads."""
    records, cpus = records_of(database), len(os.sched_getaffinity(0))
    parts = [work / f"part{number}" for number in range(cpus)]
    for number, part in enumerate(parts):
        part.write_bytes(b"".join(records[number::cpus]))

    def search(part: Path) -> None:
        options: Command = ["--cpu", "0", "-Z", str(len(records)), *QUIET, "--tblout", part.with_suffix(".txt")]
        timed([*command, *options, queries, part])

    begin = time.perf_counter()
    with ThreadPoolExecutor(cpus) as processes:
        list(processes.map(search, parts))
    return time.perf_counter() - begin, hits_in(*(part.with_suffix(".txt") for part in parts))


def on_the_machine(program: Path, data: Path, work: Path, repeats: int) -> None:
    database, packed, table = data / "sprot.fasta", work / "sprot.h5", work / "hits.txt"
    timed([program, "makedb", database, "-o", packed])

    def row(name: str, who: str, seconds: float, hits: Hits) -> None:
        significant = sum(evalue <= SIGNIFICANT for evalue in hits.values())
        print(f"| {name} | {who} | {significant} | {seconds:.2f} |", flush=True)

    print("| Command | Program | Hits | Seconds |\n|---|---|---|---|")
    for name, queries in (
        ("hmmsearch", write_families(data, work, 100)[1]),
        ("jackhmmer -N 1", data / "queries20.fasta"),
    ):
        ours: Command = [program, *name.split(), *QUIET, "--tblout", table, queries, packed]
        row(name, "seqshoal", statistics.median(timed(ours) for _ in range(repeats)), hits_in(table))
        row(name, "HMMER", *hmmer_in_processes(name.split(), queries, database, work))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=Path("build/seqshoal"), help="default: %(default)s")
    add("--data", type=Path, required=True, help="the folder that `workloads expand` filled; it also gets the profiles")
    add("--repeats", type=int, default=3, help="runs whose median is taken; default: %(default)s")
    add(
        "--cpu",
        action="store_true",
        help="one thread of each on uniprot20k, in the place of the whole machine on sprot",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measure = on_one_thread if arguments.cpu else on_the_machine
        measure(arguments.program.resolve(), arguments.data, Path(work), arguments.repeats)


if __name__ == "__main__":
    main()
